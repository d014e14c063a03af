// @ts-check
// Draws each chart from its JSON, in the page's colours. ECharts escapes names in its own tooltips.
"use strict";

/**
 * @typedef {{type: string, markArea?: {data: {yAxis?: number}[][]}}} Series
 * @typedef {{option: {series: Series[], xAxis: object[], legend: object, tooltip: object}, unit: string, tones: string[]}} Spec
 * @typedef {{setOption(option: object, replace: boolean): void, resize(): void}} Chart
 */

const library = /** @type {{echarts: {init(box: Element): Chart}}} */ (/** @type {unknown} */ (window)).echarts;
const PALETTE = ["#3b82d9", "#d9822b", "#2a9d8f", "#a367dc", "#d1578a", "#7f8c3a", "#8896a6"];
const SYMBOLS = ["circle", "rect", "triangle", "diamond"];
const DASHES = ["solid", "dashed", "dotted"];
const HATCH = "rgba(255,255,255,.4)";
/** @type {Record<string, object>} */
const PATTERNS = {
  warn: { symbol: "circle", symbolSize: 0.45, dashArrayX: [[5, 1], [0, 3, 5, 0]], dashArrayY: [5, 0], color: HATCH },
  bad: { dashArrayX: [1, 0], dashArrayY: [1, 4], rotation: -Math.PI / 4, color: HATCH },
};
/** @type {Record<string, (value: number) => string>} */
const FORMATS = {
  percent: (value) => `${+(100 * value).toPrecision(3)}%`,
  level: (value) => `${+value.toFixed(3)}`,
  minutes: (value) => value.toLocaleString("en"),
  count: (value) => value.toLocaleString("en"),
};

/** @param {Spec} spec */
function themed({ option, unit, tones }) {
  const style = getComputedStyle(document.documentElement);
  const colour = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`).trim();
  const format = FORMATS[unit];
  const line = { lineStyle: { color: colour("line") } };
  const label = { color: colour("soft"), fontSize: 11, hideOverlap: true };
  const xAxis = /** @type {{type?: string, name?: string}} */ (option.xAxis[0]);
  const day = (/** @type {string | number} */ at) => new Date(at).toLocaleDateString("en", { month: "short", day: "numeric", timeZone: "UTC" });
  const bandTop = option.series[0].markArea?.data[0][1].yAxis ?? 0;
  return {
    animation: false,
    useUTC: true,
    textStyle: { fontFamily: getComputedStyle(document.body).fontFamily },
    color: tones.map((tone, i) => (tone ? colour(`fill-${tone}`) : PALETTE[i % PALETTE.length])),
    grid: { left: 2, right: 14, top: 34, bottom: xAxis.name ? 20 : 6, containLabel: true },
    legend: { ...option.legend, itemWidth: 16, itemHeight: 10, textStyle: label, pageTextStyle: label },
    tooltip: {
      ...option.tooltip,
      confine: true,
      backgroundColor: colour("card"),
      borderColor: colour("line"),
      textStyle: { color: colour("text"), fontSize: 12 },
      valueFormatter: (/** @type {unknown} */ value) => (typeof value === "number" ? format(value) : "–"),
    },
    xAxis: {
      ...xAxis,
      minInterval: xAxis.type === "time" ? 864e5 : undefined,
      axisLabel: xAxis.name ? { ...label, showMaxLabel: false } : { ...label, formatter: day },
      splitNumber: innerWidth < 600 ? 3 : 5,
      nameTextStyle: label,
      axisLine: line,
      axisTick: { show: false },
      splitLine: { show: false },
    },
    yAxis: {
      minInterval: unit === "count" ? 1 : 0,
      max: (/** @type {{max: number}} */ { max }) => (max < bandTop ? Math.ceil(bandTop * 10 + 0.5) / 10 : null),
      splitNumber: 4,
      axisLabel: { ...label, formatter: format },
      splitLine: line,
    },
    series: option.series.map((series, i) => ({
      ...series,
      barMaxWidth: 28,
      symbol: SYMBOLS[i % SYMBOLS.length],
      symbolSize: series.type === "scatter" ? 7 : 5,
      lineStyle: { width: 1.6, type: DASHES[i % DASHES.length] },
      itemStyle: { decal: series.type === "bar" ? PATTERNS[tones[i]] : undefined },
      markArea: series.markArea && { ...series.markArea, silent: true, itemStyle: { color: colour("fill-good"), opacity: 0.15 } },
    })),
  };
}

for (const box of document.querySelectorAll(".chart")) {
  /** @type {Spec} */
  const spec = JSON.parse(box.textContent ?? "");
  const chart = library.init(box);
  const draw = () => chart.setOption(themed(spec), true);
  draw();
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
  addEventListener("resize", () => chart.resize());
}
