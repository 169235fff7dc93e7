import { chartData } from './dom.js';
import { startViews } from './views.js';

startViews(chartData(document));
