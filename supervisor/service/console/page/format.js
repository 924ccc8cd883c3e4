// Figures as people read them.

const threeDigits = new Intl.NumberFormat("en", {maximumSignificantDigits: 3, useGrouping: false});
const grouped = new Intl.NumberFormat("en", {maximumFractionDigits: 1});

/** @param {number} value */
export function count(value) {
    return grouped.format(value);
}

/** @param {number} bytes */
export function size(bytes) {
    const mebibytes = bytes / 2 ** 20;
    return mebibytes < 1000 ? `${threeDigits.format(mebibytes)} MiB` : `${threeDigits.format(mebibytes / 1024)} GiB`;
}

/** @param {number} milliseconds */
export function duration(milliseconds) {
    if (milliseconds > 0 && milliseconds < 1) {
        return `${threeDigits.format(milliseconds * 1000)} µs`;
    }
    return milliseconds < 1000 ? `${threeDigits.format(milliseconds)} ms` : `${count(milliseconds / 1000)} s`;
}

/** @param {string} time As in RFC 3339. */
export function clock(time) {
    const date = new Date(time);
    const isToday = date.toDateString() === new Date().toDateString();
    return isToday ? date.toLocaleTimeString([], {hourCycle: "h23"}) : date.toLocaleString([], {hourCycle: "h23"});
}
