import { render } from 'preact';
import { connect } from '../connection';
import { Reader } from './Reader';
import { createReaderStore } from './store';
import './reader.css';

render(<Reader store={createReaderStore(connect())} />, document.body);
