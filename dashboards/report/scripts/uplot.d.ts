// The part of uPlot that the scripts use. scripts.go supplies the module.

export class uPlot {
  constructor(options: object, data: (number | null)[][], target: HTMLElement);
  static pxRatio: number;
  static paths: { stepped(options: { align: number }): unknown };
  ctx: CanvasRenderingContext2D;
  bbox: { left: number; top: number; width: number; height: number };
  cursor: { idx?: number | null; left?: number; top?: number };
  select: { left: number; width: number };
  scales: Record<string, { min: number; max: number }>;
  over: HTMLElement;
  destroy(): void;
  posToVal(position: number, scale: string): number;
  valToPos(value: number, scale: string, canvasPixels?: boolean): number;
  redraw(rebuildPaths?: boolean, recalculateAxes?: boolean): void;
  setCursor(at: { left: number; top: number }, fireHooks?: boolean, publish?: boolean): void;
  setScale(scale: string, span: { min: number; max: number }): void;
  setSelect(box: { width: number; height: number }, fireHooks?: boolean): void;
  setSeries(index: number, options: { show: boolean }): void;
  setSize(size: { width: number; height: number }): void;
}
