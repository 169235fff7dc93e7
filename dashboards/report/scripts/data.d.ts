// What report.go puts in the page.

export interface Scheme { name: string; colour: number; dash: number[]; width?: number; place?: number }
export interface Curve { x?: number[]; y?: number[] }
export interface Fault { label: string; at: number; until: number | null }
export interface Timeline { title: string; help: string; unit: string; curves: Curve[]; skips?: (Skip[] | null)[] }
export interface SizeClass { upTo: number; median: number | null; p99: number | null }
export interface GroupChart { name: string; curves: Curve[]; bySize: SizeClass[][]; missing: number[] }
export interface Fabric { names?: string[]; tiers?: number[]; owners?: number[]; rails?: number; sites?: number }
export interface PortList { title: string; unit: string; measure: string; ports?: string[]; values?: (number | null)[][] }
export interface PlacedFault extends Fault { links?: number[]; nodes?: number[] }
/** load and paused are in base 64. */
export interface ReplayData {
  fabric: number; ends?: number[]; load?: string; paused?: string; queue?: number[]; faults?: PlacedFault[]; skips?: Skip[];
}
/** skips is by run. */
export interface Approximation { skips?: (Skip[] | null)[] }
export interface Skip { from: number; until: number; skipped: number }
export interface Charts {
  approximation?: Approximation;
  schemes: Scheme[]; faults?: Fault[]; timelines?: Timeline[]; groups?: GroupChart[]; sweep?: Sweep;
  fabrics?: Fabric[]; replays?: ReplayData[]; portLists?: PortList[]; steps?: Steps; why?: Why; live?: boolean;
}

export interface State { key: string; label: string }
export interface Split { run: number; id: number; isJob?: boolean; isStep?: boolean; times?: number[]; ideal?: number; cause?: string }
export interface WhyGroup { name: string; title: string; splits: Split[]; paths?: StepPaths }
export interface Steps { parts: State[]; groups: { title: string; bars: Split[] }[] }
export interface Leg { stages: number[]; place: string; names?: string; start: number; parts?: { part: number; label: string; time: number }[] }
export interface Chain { run: number; start: number; legs: Leg[]; faults?: Fault[] }
export interface StepPaths { title: string; parts: State[]; chains: Chain[] }
export type PackedHop = [step: number, from: string, to: string, share: number, wait: number, lost: number, others: number, worst: boolean];
export interface Flow extends Split {
  group: string; src: string; dst: string; bytes: number; status: string; start: number;
  kind?: string; bottleneck?: string; rivals?: number[]; hops?: PackedHop[]; step: number; delivered?: number[];
}
export type PackedSpan = [flow: number, flows: number, start: number, end: number, lost: number, state: number, host?: string];
export interface Job extends Split {
  group: string; hosts: string; rankCount: number; ranks?: { host: string; spans?: PackedSpan[] }[]; path?: PackedSpan[];
}
export interface Why { states: State[]; groups: WhyGroup[] | null; flows?: Flow[]; jobs?: Job[] }

export interface SweptKey { name: string; title?: string; labels: string[]; numbers?: number[] }
export interface Estimate { mean: number | null; low: number | null; high: number | null; note?: string; side?: number }
export interface Measure {
  name: string; title?: string; unit: string; higherIsBetter?: boolean;
  values: Estimate[][]; ratios: Estimate[][]; slowdowns?: Estimate[][]; bySeed?: ((number | null)[] | null)[][];
}
export interface CampaignRun { id: string; status: string; detail?: string }
export interface Sweep {
  keys?: SweptKey[]; points: number[][]; measures?: Measure[]; baseline: number; seeds?: string[]; runs?: CampaignRun[][][];
}
