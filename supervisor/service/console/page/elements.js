// Making elements, and bringing them up to date. A string only ever becomes a text node or an attribute's value.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function find(id, type) {
    const element = document.getElementById(id);
    if (!(element instanceof type)) {
        throw new TypeError(`the page has no ${type.name} #${id}`);
    }
    return element;
}

/**
 * An empty string is no child.
 * @param {string} tag
 * @param {Record<string, string | number | boolean>} attributes
 * @param {(Node | string)[]} children
 */
export function make(tag, attributes, ...children) {
    const element = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) {
        element.setAttribute(name, String(value));
    }
    element.append(...children.filter(child => child !== ""));
    return element;
}

/** @param {string} id @param {string} text */
export function setText(id, text) {
    const element = find(id, HTMLElement);
    if (element.textContent !== text) {
        element.textContent = text;
    }
}

/** @param {ChildNode} shown @param {ChildNode} wanted */
function patch(shown, wanted) {
    if (shown.isEqualNode(wanted)) {
        return;
    }
    if (!(shown instanceof Element && wanted instanceof Element) || shown.tagName !== wanted.tagName ||
        shown.childNodes.length !== wanted.childNodes.length || shown.attributes.length !== wanted.attributes.length) {
        shown.replaceWith(wanted);
        return;
    }
    for (const {name, value} of wanted.attributes) {
        shown.setAttribute(name, value);
    }
    [...wanted.childNodes].forEach((child, index) => patch(shown.childNodes[index], child));
}

/**
 * Makes `rows` the children of an element. A row whose data-key is there already is changed in place, so that focus,
 * selection and scrolling outlast each second's update.
 * @param {string} id
 * @param {HTMLElement[]} rows
 */
export function setRows(id, rows) {
    const parent = find(id, HTMLElement);
    const keyOf = (/** @type {Element} */ row) => row.getAttribute("data-key");
    const keys = new Set(rows.map(keyOf));
    [...parent.children].filter(row => !keys.has(keyOf(row))).forEach(row => row.remove());
    rows.forEach((row, index) => {
        const shown = parent.children.item(index);
        if (shown && keyOf(shown) === keyOf(row)) {
            patch(shown, row);
        } else {
            parent.insertBefore(row, shown);
        }
    });
    [...parent.children].slice(rows.length).forEach(row => row.remove());
}
