// The three live charts, and the figure above each.

import {find, setText} from "./elements.js";
import {count, duration, size} from "./format.js";

/**
 * @import {Overview, Second} from "./api.js"
 * @typedef {{label: string, color: string, value: (second: Second, overview: Overview) => number | null,
 *     style?: Partial<import("chart.js").ChartDataset<"line">>}} Series
 * @typedef {{id: string, format: (value: number) => string, series: Series[], isLogarithmic?: boolean,
 *     axis: (overview: Overview) => number[]}} Plan `axis` gives the values of the ticks, from the lowest.
 */

/** Chart.js is a classic script, which leaves this global. */
const {Chart} = /** @type {typeof import("chart.js")} */ (/** @type {unknown} */ (globalThis));

const MIB = 2 ** 20;
const RECENT_SECONDS = 5;

/** @param {number} top */
function quarters(top) {
    return [0, 1, 2, 3, 4].map(quarter => top * quarter / 4);
}

/** A limit far above what is used is left off the scale, where it would flatten the line. @param {Overview} overview */
function memoryAxis({seconds, memory_limit_bytes: limit}) {
    const most = Math.max(16 * MIB, ...seconds.map(second => second.memory_bytes));
    return quarters(most > limit / 16 ? Math.max(most, limit) : 2 ** Math.ceil(Math.log2(most)));
}

/** @param {Overview} overview */
function rateAxis({seconds}) {
    const quarter = Math.max(4, ...seconds.flatMap(each => [each.calls, each.runs, each.failures, each.refusals])) / 4;
    const unit = 10 ** Math.floor(Math.log10(quarter));
    return quarters(4 * unit * Math.ceil(quarter / unit));
}

/** Powers of ten. @param {Overview} overview */
function latencyAxis({seconds}) {
    const powers = seconds.flatMap(second => [second.median_ms, second.p99_ms]).filter(value => value !== null)
        .map(Math.log10);
    const lowest = Math.floor(Math.min(0, ...powers));
    return Array.from({length: Math.ceil(Math.max(1, ...powers)) - lowest + 1}, (_, step) => 10 ** (lowest + step));
}

/** @type {Plan[]} */
const PLANS = [
    {id: "memory-chart", format: size, axis: memoryAxis, series: [
        {label: "Most charged", color: "--blue", value: second => second.memory_bytes, style: {fill: true}},
        {label: "Limit", color: "--red", value: (_, all) => all.memory_limit_bytes, style: {borderDash: [5, 4]}},
    ]},
    {id: "rate-chart", format: rate => `${count(rate)}/s`, axis: rateAxis, series: [
        {label: "Calls", color: "--blue", value: second => second.calls, style: {fill: true}},
        {label: "Runs", color: "--green", value: second => second.runs},
        {label: "Failed", color: "--red", value: second => second.failures},
        {label: "Refused", color: "--amber", value: second => second.refusals},
    ]},
    // A second without calls has no latency, so one that stands alone needs a point.
    {id: "latency-chart", format: duration, axis: latencyAxis, isLogarithmic: true, series: [
        {label: "Median", color: "--blue", value: second => second.median_ms, style: {pointRadius: 1}},
        {label: "99th percentile", color: "--amber", value: second => second.p99_ms, style: {pointRadius: 1}},
    ]},
];

/** @param {string} variable */
function themeColor(variable) {
    return getComputedStyle(document.documentElement).getPropertyValue(variable).trim();
}

/** @param {Plan} plan */
function makeChart({id, format, series, isLogarithmic}) {
    const quiet = () => themeColor("--quiet");
    const line = () => themeColor("--line");
    const ago = (/** @type {number} */ seconds) => seconds === 0 ? "now" : `${-seconds} s ago`;
    return new Chart(find(id, HTMLCanvasElement), {
        type: "line",
        data: {datasets: series.map(({label, color, style}) => ({
            label,
            data: /** @type {import("chart.js").ScatterDataPoint[]} */ ([]),
            borderColor: () => themeColor(color),
            backgroundColor: () => `${themeColor(color)}22`,
            borderWidth: 1.5,
            pointRadius: 0,
            ...style,
        }))},
        options: {
            animation: false,
            maintainAspectRatio: false,
            interaction: {mode: "index", intersect: false},
            scales: {
                x: {
                    type: "linear",
                    grid: {display: false, drawBorder: false},
                    ticks: {color: quiet, stepSize: 60, callback: value => ago(Number(value))},
                },
                y: {
                    type: isLogarithmic ? "logarithmic" : "linear",
                    grid: {color: line, drawBorder: false},
                    ticks: {color: quiet, callback: value => format(Number(value))},
                },
            },
            plugins: {
                legend: {position: "bottom", labels: {boxWidth: 10, boxHeight: 10, color: quiet()}},
                tooltip: {callbacks: {
                    title: items => ago(items[0].parsed.x),
                    label: ({dataset, parsed: {y}}) => `${dataset.label}: ${Number.isNaN(y) ? "none" : format(y)}`,
                }},
            },
        },
    });
}

/** @type {ReturnType<typeof makeChart>[] | undefined} */
let charts;

/** @param {Overview} overview */
export function showCharts(overview) {
    const {seconds} = overview;
    charts ??= PLANS.map(makeChart);
    charts.forEach((chart, index) => {
        PLANS[index].series.forEach(({value}, place) => {
            chart.data.datasets[place].data =
                seconds.map((second, at) => ({x: at + 1 - seconds.length, y: value(second, overview) ?? NaN}));
        });
        const ticks = PLANS[index].axis(overview).map(value => ({value}));
        Object.assign(chart.options.scales?.x ?? {}, {min: -seconds.length, max: 0});
        Object.assign(chart.options.scales?.y ?? {}, {
            min: ticks[0].value,
            max: ticks[ticks.length - 1].value,
            afterBuildTicks: (/** @type {import("chart.js").Scale} */ scale) => Object.assign(scale, {ticks}),
        });
        Object.assign(chart.options.plugins?.legend?.labels ?? {}, {color: themeColor("--quiet")});
        chart.update();
    });

    const recent = seconds.slice(-RECENT_SECONDS);
    const median = recent.map(second => second.median_ms).findLast(value => value !== null);
    setText("memory-now", `${size(seconds[seconds.length - 1].memory_bytes)} of ${size(overview.memory_limit_bytes)}`);
    setText("rate-now", `${count(recent.reduce((sum, second) => sum + second.calls, 0) / RECENT_SECONDS)} calls/s`);
    setText("latency-now", median === undefined ? "no calls" : duration(median));
}
