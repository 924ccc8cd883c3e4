// Signing in, what the viewer has chosen, and the refresh each second.

import {fetchDeadLetters, fetchLog, fetchOverview, forgetToken, hasToken, keepToken, ServiceError} from "./api.js";
import {showCharts} from "./charts.js";
import {find, setText} from "./elements.js";
import {functionKey, showDeadLetters, showEntries, showFunctions, showLog, showTenants} from "./lists.js";
import {prepareRunner} from "./runner.js";

/** @import {Overview} from "./api.js" */

const REFRESH_MS = 1000;
const REFRESHES_PER_LOG = 3;
/** They come with their payloads. */
const REFRESHES_PER_DEAD_LETTERS = 15;

const tenantChoice = find("tenant", HTMLSelectElement);
const onlyFailures = find("only-failures", HTMLInputElement);
const onlyTelling = find("only-telling", HTMLInputElement);

let chosenTenant = "";
let chosenFunction = "";
let isPaused = false;
let timer = 0;
/** Counts refreshes. A reply to any but the latest is dropped. */
let round = 0;

/** @param {string} text @param {string} tone */
function showState(text, tone) {
    setText("state", text);
    find("state", HTMLElement).className = tone;
}

/** @param {boolean} isSignedIn */
function showSignedIn(isSignedIn) {
    find("sign-in", HTMLElement).hidden = isSignedIn;
    find("console", HTMLElement).hidden = find("controls", HTMLElement).hidden = !isSignedIn;
}

/** Loading the page anew leaves nothing in it that the token could see. */
function signOut() {
    forgetToken();
    location.reload();
}

/** @param {Overview} overview */
function show(overview) {
    showSignedIn(true);
    showCharts(overview);
    showTenants(overview, chosenTenant);
    showFunctions(overview, chosenFunction);
    showEntries(overview, onlyFailures.checked);
    tenantChoice.value = overview.is_admin ? chosenTenant : overview.viewer;
    setText("runner-tenant", `as ${overview.viewer}`);
    showState(isPaused ? "Paused" : "Live", isPaused ? "warning" : "good");
}

/** @param {ServiceError} error */
function showFailure(error) {
    if (find("console", HTMLElement).hidden) {
        forgetToken();
        showSignedIn(false);
        setText("sign-in-error", error.status === 403 ? "The console needs a token with the scope “all”." :
            `Cannot sign in: ${error.message}.`);
    } else if (error.status === 401) {
        signOut();
    } else if (error.status === 404) { // What was chosen has been removed.
        chosenTenant = chosenFunction = "";
    } else {
        showState("Offline", "bad");
    }
    find("state", HTMLElement).title = error.message;
}

/** A store that is slow or out of reach holds up nothing else, and leaves the list as it was. @param {string} tenant */
async function refreshDeadLetters(tenant) {
    const chosen = chosenTenant;
    const page = await fetchDeadLetters(tenant).catch(() => null);
    if (page && chosen === chosenTenant) {
        showDeadLetters(tenant, page);
    }
}

/** @param {boolean} isAskedFor By the viewer, and not by the timer. */
async function refresh(isAskedFor) {
    const own = ++round;
    clearTimeout(timer);
    try {
        const overview = await fetchOverview(chosenTenant);
        if (own !== round) {
            return;
        }
        show(overview);
        const row = overview.functions.find(candidate => functionKey(candidate) === chosenFunction);
        if (!row || isAskedFor || own % REFRESHES_PER_LOG === 0) {
            const calls = row ? await fetchLog(row) : [];
            if (own === round) {
                showLog(row ? chosenFunction : "", calls, onlyTelling.checked);
            }
        }
        if (isAskedFor || own % REFRESHES_PER_DEAD_LETTERS === 0) {
            void refreshDeadLetters(chosenTenant || overview.viewer);
        }
    } catch (error) {
        if (!(error instanceof ServiceError)) {
            throw error;
        }
        if (own === round) {
            showFailure(error);
        }
    }
    if (own === round && hasToken() && !isPaused && !document.hidden) {
        timer = setTimeout(refresh, REFRESH_MS, false);
    }
}

/** Refreshes after each such event. @param {string} id @param {string} type @param {(event: Event) => void} act */
function on(id, type, act = () => undefined) {
    find(id, HTMLElement).addEventListener(type, event => {
        act(event);
        void refresh(true);
    });
}

/** The key of the row whose button was clicked, if one was. @param {Event} event */
function clickedKey({target}) {
    return target instanceof HTMLButtonElement ? target.closest("tr")?.dataset.key : undefined;
}

on("sign-in", "submit", event => {
    const field = find("token", HTMLInputElement);
    event.preventDefault();
    keepToken(field.value.trim());
    field.value = "";
});
on("pause", "click", () => {
    isPaused = !isPaused;
    setText("pause", isPaused ? "Resume" : "Pause");
});
on("tenant", "change", () => {
    chosenTenant = tenantChoice.value;
});
on("tenants", "click", event => {
    const key = clickedKey(event);
    chosenTenant = key === chosenTenant ? "" : key ?? chosenTenant;
});
on("functions", "click", event => {
    const key = clickedKey(event);
    if (key) {
        chosenFunction = key;
        find("log-card", HTMLElement).scrollIntoView({behavior: "smooth", block: "start"});
    }
});
on("only-failures", "change");
on("only-telling", "change");
find("sign-out", HTMLElement).addEventListener("click", signOut);
document.addEventListener("visibilitychange", () => {
    if (!document.hidden && hasToken() && !isPaused) {
        void refresh(true);
    }
});
prepareRunner();

if (hasToken()) {
    void refresh(true);
} else {
    showSignedIn(false);
}
