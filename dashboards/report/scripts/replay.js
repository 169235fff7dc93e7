/**
 * @typedef {import('./data.js').Curve} Curve
 * @typedef {import('./data.js').Fabric} Fabric
 * @typedef {import('./data.js').ReplayData} ReplayData
 */

/** The nodes and ports of a fabric. Port p is at one end of a link, and p ^ 1 at the other. */
export class Topology {
  /** @param {Fabric} fabric */
  constructor({ names = [], tiers = [], owners = [], rails = 0, sites = 0 }) {
    this.rails = rails;
    this.names = names;
    this.owners = owners;
    const top = tiers.reduce((highest, tier) => Math.max(highest, tier), 0);
    /** The tier of the sites' borders, or -1. */
    this.borderTier = sites > 1 ? top : -1;
    this.tiers = tiers.map((tier) => tier < 0 ? top + 1 : tier);
    /** @type {Map<string, number>} */
    const parallel = new Map();
    this.portNames = owners.map((owner, port) => {
      const name = `${names[owner]} → ${names[owners[port ^ 1]]}`;
      const nth = (parallel.get(name) || 0) + 1;
      parallel.set(name, nth);
      return nth > 1 ? `${name} (${nth})` : name;
    });
    this.byOwner = owners.map((_, port) => port).sort((a, b) => owners[a] - owners[b] || owners[a ^ 1] - owners[b ^ 1]);
  }

  /**
   * The port that is one port, or one node, further on.
   * @param {number} port
   * @param {number} way 1 or -1
   * @param {boolean} otherNode
   */
  neighbour(port, way, otherNode) {
    let place = this.byOwner.indexOf(port) + way;
    while (otherNode && place in this.byOwner && this.owners[this.byOwner[place]] === this.owners[port]) {
      place += way;
    }
    return place in this.byOwner ? this.byOwner[place] : port;
  }
}

/** What every port did in one run. */
export class Replay {
  /**
   * @param {ReplayData} data
   * @param {Topology} topology
   */
  constructor({ ends = [], load = '', paused = '', queue = [], faults = [], skips = [] }, topology) {
    this.topology = topology;
    this.ports = topology.owners.length;
    this.ends = ends;
    this.load = decodeBytes(load);
    this.paused = decodeBytes(paused);
    this.queue = queue;
    this.faults = faults;
    this.skips = skips;
  }

  /**
   * The sample that holds a moment. After the run's end there is none, and all is idle.
   * @param {number} at
   */
  sampleAt(at) {
    const index = this.ends.findIndex((end) => end >= at);
    const [from, to] = index < 0 ? [at, at] : [this.ends[index - 1] || 0, this.ends[index]];
    const [first, last] = [index * this.ports, (index + 1) * this.ports];
    const idle = new Uint8Array(this.ports);
    return {
      ended: index < 0,
      from,
      to,
      load: index < 0 ? idle : this.load.subarray(first, last),
      paused: index < 0 ? idle : this.paused.subarray(first, last),
      queue: index < 0 ? idle : this.queue.slice(first, last),
      faults: this.faults.filter((fault) => fault.at < to && (fault.until === null || fault.until > from)),
      extrapolated: this.skips.some((skip) => skip.from < to && skip.until > from),
    };
  }

  /**
   * @param {string} portName
   * @param {'queue' | 'load' | 'paused'} measure
   * @returns {Curve}
   */
  curve(portName, measure) {
    const port = this.topology.portNames.indexOf(portName);
    return port < 0 || this.ends.length === 0 ? {} : { x: this.ends, y: this.ends.map((_, i) => this[measure][i * this.ports + port]) };
  }

  /** When and where a switch's queue was deepest. */
  deepest() {
    const { tiers, owners, portNames } = this.topology;
    let [bytes, cell] = [0, 0];
    this.queue.forEach((queued, i) => {
      if (queued > bytes && tiers[owners[i % this.ports]] > 0) {
        [bytes, cell] = [queued, i];
      }
    });
    return { bytes, at: this.ends[Math.floor(cell / this.ports)] || 0, portName: portNames[cell % this.ports] || '' };
  }
}

/** @param {string} base64 */
function decodeBytes(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < bytes.length; i++) {
    bytes[i] = text.charCodeAt(i);
  }
  return bytes;
}
