import { render } from 'preact';
import { Sidebar } from './Sidebar';
import { connect } from './connection';
import { createKeyHandler } from './keyboard';
import { createStore } from './store';
import './sidebar.css';

const store = createStore(connect());
document.addEventListener('keydown', createKeyHandler(store));
const tellFocus = () => store.connection.send({ type: 'focused', hasFocus: document.hasFocus() });
for (const event of ['focus', 'focusin', 'blur']) addEventListener(event, tellFocus);
render(<Sidebar store={store} />, document.body);
