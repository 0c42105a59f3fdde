import { render } from 'preact';
import { Sidebar } from './Sidebar';
import { connect } from './connection';
import { createStore } from './store';
import './sidebar.css';

render(<Sidebar store={createStore(connect())} />, document.body);
