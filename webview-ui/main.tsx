import { render } from 'preact';
import { Sidebar } from './Sidebar';
import { connect } from './connection';
import { createKeyHandler } from './keyboard';
import { createStore } from './store';
import './sidebar.css';

const store = createStore(connect());
document.addEventListener('keydown', createKeyHandler(store));
render(<Sidebar store={store} />, document.body);
