// @ts-check
// Draws each chart from its JSON, in the page's colours. ECharts escapes names in its own tooltips.
"use strict";

/**
 * @typedef {{name: string, type: string, data: any[], markArea?: {data: {yAxis?: number}[][]}}} Series
 * @typedef {{type?: string, name?: string}} Axis
 * @typedef {{from: number, to: number, lower: number, upper: number}} BandStep
 * @typedef {object} Spec
 * @property {{series: Series[], xAxis: Axis[]}} option
 * @property {string} unit
 * @property {string[]} tones
 * @property {(number[] | null)[]} links
 * @property {string[] | null} addresses
 * @property {number} [ceiling]
 * @property {BandStep[]} [band]
 * @property {{x: number, label: string}[]} [events]
 * @typedef {{componentType: string, seriesIndex: number, dataIndex: number}} Click
 * @typedef {object} Chart
 * @property {(option: object, replace: boolean) => void} setOption
 * @property {() => void} resize
 * @property {(event: string, handle: (click: Click) => void) => void} on
 * @property {(action: object) => void} dispatchAction
 */

const PALETTE = ["#3b82d9", "#d9822b", "#2a9d8f", "#a367dc", "#d1578a", "#7f8c3a", "#55bfe0", "#9c6b4e", "#d4b72c", "#5c5fc4"];
const SYMBOLS = ["circle", "rect", "triangle", "diamond"];
const SYMBOL_SIGNS = ["●", "■", "▲", "◆"];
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
  minutes: (value) => `${value.toLocaleString("en")} min`,
  dollars: (value) => `$${value.toLocaleString("en", { minimumFractionDigits: Number.isInteger(value) ? 0 : 2 })}`,
  count: (value) => value.toLocaleString("en"),
};

/** @param {string} name of one of the style sheet's colours */
function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/**
 * @param {Series} series
 * @returns {(at: string | number) => string} which names the year in place of the day, if the series is that long
 */
function dateFormat({ data }) {
  const LONG_MS = 300 * 864e5;
  const isLong = data.at(-1)?.[0] - data[0]?.[0] > LONG_MS;
  /** @type {Intl.DateTimeFormatOptions} */
  const parts = isLong ? { month: "short", year: "numeric" } : { month: "short", day: "numeric" };
  return (at) => new Date(at).toLocaleDateString("en", { ...parts, timeZone: "UTC" });
}

/**
 * @param {Spec} spec
 * @param {number} index of a series
 * @returns {object | undefined} the band, which the first series carries
 */
function shading({ option, band }, index) {
  const steps = band?.map((step) => [{ xAxis: step.from, yAxis: step.lower }, { xAxis: step.to, yAxis: step.upper }]);
  const data = steps ?? option.series[0].markArea?.data;
  if (index > 0 || !data) return undefined;
  return { data, silent: true, itemStyle: { color: colour("fill-good"), opacity: 0.15 } };
}

/**
 * @param {Spec} spec
 * @param {number} index of a series
 * @returns {object | undefined} the true heights of the bars that the axis cuts off, which the first series carries
 */
function cutBarLabels({ option, unit, ceiling }, index) {
  if (index > 0 || !ceiling) return undefined;
  const heights = option.series[0].data.map((_, day) => option.series.reduce((sum, s) => sum + s.data[day], 0));
  const labels = heights.map((height, day) => ({ coord: [day, ceiling], value: `↑${FORMATS[unit](height)}`, height }));
  return {
    data: labels.filter(({ height }) => height > ceiling),
    silent: true,
    symbolSize: 0,
    label: { position: "top", distance: 2, color: colour("text"), fontSize: 11, fontWeight: 600 },
  };
}

/**
 * @param {Spec} spec
 * @param {number} index of a series
 * @returns {object | undefined} a line at each event, which the first series carries
 */
function eventLines({ events }, index) {
  if (index > 0 || !events) return undefined;
  const newest = events[events.length - 1];
  return {
    // A narrow chart has room for one label only.
    data: events.map(({ x, label }) => ({ xAxis: x, name: innerWidth < 600 && x !== newest.x ? "" : label })),
    silent: true,
    symbol: "none",
    lineStyle: { color: colour("text"), type: "dashed" },
    label: { formatter: "{b}", align: "right", color: colour("text"), fontSize: 11 },
  };
}

/** @param {Spec} spec */
function themed(spec) {
  const { option, unit, tones } = spec;
  const format = FORMATS[unit];
  const line = { lineStyle: { color: colour("line") } };
  const label = { color: colour("soft"), fontSize: 11, hideOverlap: true };
  const xAxis = option.xAxis[0];
  // With padding, two dates that would touch count as overlapping.
  const dates = { ...label, padding: [0, 4], formatter: dateFormat(option.series[0]) };
  const bandTop = option.series[0].markArea?.data[0][1].yAxis ?? 0;
  const aboveBand = (/** @type {{max: number}} */ { max }) => (max < bandTop ? Math.ceil(bandTop * 10 + 0.5) / 10 : null);
  const upToWhole = (/** @type {{max: number}} */ { max }) => (max > 0.8 && max <= 1 ? 1 : aboveBand({ max }));
  return {
    animation: false,
    useUTC: true,
    textStyle: { fontFamily: getComputedStyle(document.body).fontFamily },
    color: tones.map((tone, i) => (tone ? colour(`fill-${tone}`) : PALETTE[i % PALETTE.length])),
    grid: { left: 8, right: 22, top: 20, bottom: xAxis.name ? 20 : 6, containLabel: true },
    legend: { show: false },
    tooltip: {
      trigger: "axis",
      confine: true,
      backgroundColor: colour("card"),
      borderColor: colour("line"),
      textStyle: { color: colour("text"), fontSize: 12 },
      extraCssText: "max-width: 90%; white-space: normal",
      valueFormatter: (/** @type {unknown} */ value) => (typeof value === "number" ? format(value) : "–"),
    },
    xAxis: {
      ...xAxis,
      minInterval: xAxis.type === "time" ? 864e5 : undefined,
      axisLabel: xAxis.name ? { ...label, showMaxLabel: false } : dates,
      splitNumber: innerWidth < 600 ? 3 : 5,
      nameTextStyle: label,
      axisLine: line,
      axisTick: { show: false },
      splitLine: { show: false },
    },
    yAxis: {
      minInterval: unit === "count" ? 1 : 0,
      max: spec.ceiling ?? (unit === "percent" ? upToWhole : aboveBand),
      splitNumber: unit === "percent" ? 5 : 4,
      axisLabel: { ...label, formatter: format },
      splitLine: line,
    },
    series: option.series.map((series, i) => ({
      ...series,
      barMaxWidth: 28,
      cursor: spec.links[i]?.length ? "pointer" : "default",
      symbol: SYMBOLS[i % SYMBOLS.length],
      symbolSize: series.type === "scatter" ? 7 : 6,
      showAllSymbol: true,
      lineStyle: { width: 1.6, type: DASHES[i % DASHES.length] },
      itemStyle: { decal: series.type === "bar" ? PATTERNS[tones[i]] : undefined },
      markArea: shading(spec, i),
      markLine: eventLines(spec, i),
      markPoint: cutBarLabels(spec, i),
    })),
  };
}

/**
 * The legend is the page's own, so that long names wrap, and the keyboard can hide a series.
 * @param {Spec} spec
 * @param {(action: object) => void} dispatch
 */
function legendEntries({ option, tones }, dispatch) {
  return option.series.map(({ name, type }, i) => {
    const sign = element("i", { textContent: type === "bar" ? "■" : SYMBOL_SIGNS[i % SYMBOLS.length], ariaHidden: "true" });
    sign.style.color = tones[i] ? `var(--fill-${tones[i]})` : PALETTE[i % PALETTE.length];
    const button = element("button", { type: "button", ariaPressed: "true" });
    button.append(sign, name);
    button.addEventListener("click", () => {
      button.ariaPressed = String(button.ariaPressed !== "true");
      dispatch({ type: button.ariaPressed === "true" ? "legendSelect" : "legendUnSelect", name });
    });
    return button;
  });
}

/** @param {Element} box */
function drawChart(box) {
  const library = /** @type {{echarts: {init(box: Element): Chart}}} */ (/** @type {unknown} */ (window)).echarts;
  /** @type {Spec} */
  const spec = JSON.parse(box.textContent ?? "");
  const canvas = element("div", { className: "plot", role: "img", ariaLabel: box.ariaLabel });
  const legend = element("div", { className: "legend" });
  box.replaceChildren(legend, canvas);
  legend.append(...legendEntries(spec, (action) => chart.dispatchAction(action)));
  const chart = library.init(canvas);
  const draw = () => chart.setOption(themed(spec), true);
  draw();
  chart.on("click", ({ componentType, seriesIndex, dataIndex }) => {
    const address = componentType === "series" && spec.addresses?.[spec.links[seriesIndex]?.[dataIndex] ?? -1];
    if (address) location.assign(address);
  });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
  addEventListener("resize", () => chart.resize());
}

// The library is large, so the rest of the page does not wait for it.
loadScript(`${ASSETS}echarts/echarts.min.js`).then(() => document.querySelectorAll(".chart").forEach(drawChart));
