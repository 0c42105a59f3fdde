import { render } from 'preact';
import { connect } from '../connection';
import { Dashboard } from './Dashboard';
import './dashboard.css';

document.title = 'Lookout Dashboard';
render(<Dashboard connection={connect()} />, document.body);
