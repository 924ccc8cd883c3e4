// The three live charts, and the figure above each.

import {find, setText} from "./elements.js";
import {count, duration, size} from "./format.js";

/**
 * @import {Overview, Second} from "./api.js"
 * @typedef {{label: string, color: string, value: (second: Second, overview: Overview) => number | null,
 *     style?: Partial<import("chart.js").ChartDataset<"line">>}} Series
 * @typedef {{id: string, format: (value: number) => string, series: Series[]}} Plan
 */

/** Chart.js is a classic script, which leaves this global. */
const {Chart} = /** @type {typeof import("chart.js")} */ (/** @type {unknown} */ (globalThis));

const MIB = 2 ** 20;
const RECENT_SECONDS = 5;

/** @type {Plan[]} */
const PLANS = [
    {id: "memory-chart", format: mebibytes => size(mebibytes * MIB), series: [
        {label: "Most charged", color: "--blue", value: second => second.memory_bytes / MIB, style: {fill: true}},
        {label: "Limit", color: "--red", value: (_, all) => all.memory_limit_bytes / MIB, style: {borderDash: [5, 4]}},
    ]},
    {id: "rate-chart", format: rate => `${count(rate)}/s`, series: [
        {label: "Calls", color: "--blue", value: second => second.calls, style: {fill: true}},
        {label: "Runs", color: "--green", value: second => second.runs},
        {label: "Failed", color: "--red", value: second => second.failures},
        {label: "Refused", color: "--amber", value: second => second.refusals},
    ]},
    // A second without calls has no latency, so one that stands alone needs a point.
    {id: "latency-chart", format: duration, series: [
        {label: "Median", color: "--blue", value: second => second.median_ms, style: {pointRadius: 1}},
        {label: "99th percentile", color: "--amber", value: second => second.p99_ms, style: {pointRadius: 1}},
    ]},
];

/** @param {string} variable */
function themeColor(variable) {
    return getComputedStyle(document.documentElement).getPropertyValue(variable).trim();
}

/** @param {Plan} plan */
function makeChart({id, format, series}) {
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
                    beginAtZero: true,
                    suggestedMax: id === "latency-chart" ? 0.1 : 4,
                    grid: {color: line, drawBorder: false},
                    ticks: {color: quiet, maxTicksLimit: 5, callback: value => format(Number(value))},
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
        Object.assign(chart.options.plugins?.legend?.labels ?? {}, {color: themeColor("--quiet")});
        chart.update();
    });

    const recent = seconds.slice(-RECENT_SECONDS);
    const median = recent.map(second => second.median_ms).findLast(value => value !== null);
    setText("memory-now", `${size(seconds[seconds.length - 1].memory_bytes)} of ${size(overview.memory_limit_bytes)}`);
    setText("rate-now", `${count(recent.reduce((sum, second) => sum + second.calls, 0) / RECENT_SECONDS)} calls/s`);
    setText("latency-now", median === undefined ? "no calls" : duration(median));
}
