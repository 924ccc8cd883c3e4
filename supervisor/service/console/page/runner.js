// The box that runs pasted Java.

import {run, ServiceError} from "./api.js";
import {find, make} from "./elements.js";
import {guestText, reportParts} from "./lists.js";

/** Laying out more would stall the page. */
const MOST_CHARACTERS = 200_000;

const LITERAL_OR_COMMENT = /"""[^]*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\/\/.*|\/\*[^]*?\*\//g;
const BRACE_OR_PUBLIC_TYPE = /[{}]|\bpublic\s+(?:[a-z-]+\s+)*?(?:class|record|enum|interface)\s+([\p{L}\p{N}_$]+)/gu;

/** javac wants a public class in a file of its name. @param {string} source */
function fileName(source) {
    let depth = 0;
    for (const [token, name] of source.replace(LITERAL_OR_COMMENT, " ").matchAll(BRACE_OR_PUBLIC_TYPE)) {
        depth += Number(token === "{") - Number(token === "}");
        if (name && depth === 0) {
            return `${name}.java`;
        }
    }
    return "Main.java";
}

/** @param {string | undefined} text @param {string | undefined} base64 In its place, if it is not UTF-8. */
function readable(text, base64) {
    const whole = text ?? new TextDecoder().decode(Uint8Array.from(atob(base64 ?? ""), byte => byte.charCodeAt(0)));
    return whole.length > MOST_CHARACTERS ? `${whole.slice(0, MOST_CHARACTERS)}\n[the rest is left out]` : whole;
}

/** @returns {Promise<(Node | string)[]>} */
async function runSource() {
    const source = find("source", HTMLTextAreaElement).value;
    const limits = Object.entries({memory: "memory", cpu_time: "cpu-time"})
        .map(([key, id]) => [key, find(id, HTMLInputElement).value.trim()])
        .filter(([, value]) => value);
    const name = fileName(source);
    const input = find("stdin", HTMLTextAreaElement).value;
    try {
        const result = await run({[name]: source}, input, Object.fromEntries(limits));
        return [
            ...reportParts(result, name),
            guestText(readable(result.stdout, result.stdout_base64), "output"),
            guestText(readable(result.stderr, result.stderr_base64), "output stderr"),
        ];
    } catch (error) {
        if (!(error instanceof ServiceError)) {
            throw error;
        }
        return [make("p", {class: "error"}, error.message)];
    }
}

export function prepareRunner() {
    const form = find("runner", HTMLFormElement);
    const button = find("run", HTMLButtonElement);
    const result = find("result", HTMLElement);
    form.addEventListener("keydown", event => {
        if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
            event.preventDefault();
            button.click();
        }
    });
    form.addEventListener("submit", event => {
        event.preventDefault();
        button.disabled = true;
        result.replaceChildren(make("span", {class: "quiet"}, "Running…"));
        runSource().then(parts => result.replaceChildren(...parts)).finally(() => {
            button.disabled = false;
        });
    });
}
