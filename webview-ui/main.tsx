import { render } from 'preact';
import { Sidebar } from './Sidebar';
import { connect } from './connection';
import { createStore } from './store';
import './sidebar.css';

const store = createStore((intent) => send(intent));
const send = connect(store.receive);
render(<Sidebar store={store} />, document.body);
