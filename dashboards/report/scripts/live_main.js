import { chartData, element } from './dom.js';
import { showPresent, toPresent } from './fabric.js';
import { followLab } from './live.js';
import { startControls } from './live_controls.js';
import { startEpisodes } from './live_episodes.js';
import { startViews } from './views.js';

/** @returns {import('./lab.js').LabState | null} null on a page that only shows a report */
function labState() {
  return JSON.parse(element('#lab-state').textContent || '');
}

function startLivePage() {
  const data = chartData(document);
  let showState = () => {};
  const refresh = followLab(startViews(data), () => showState());
  if (!labState()) {
    return;
  }
  const showEpisodes = startEpisodes(data.schemes);
  const showControls = startControls((state) => {
    element('#lab-state').textContent = JSON.stringify({ ...labState(), ...state });
    toPresent();
    showState();
    refresh();
  });
  showState = () => {
    const state = /** @type {import('./lab.js').LabState} */ (labState());
    showControls(state);
    showEpisodes(state.episodes);
    showPresent({ idle: !state.busy, faults: state.faults.filter(({ at }) => at <= state.time), loads: state.loads || [] });
  };
  showState();
}

startLivePage();
