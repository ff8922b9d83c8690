// Getting an answer into the file: past conflicts with earlier answers, and past replies that get lost.
import { $, ask, counted, element } from "./common.js";

const MOST_SHOWN = 6;
const token = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

// Undo is by tab. A reload keeps the tab's name, and a copy of the tab gets its own.
const tab = sessionStorage.tab ?? token();
delete sessionStorage.tab;
addEventListener("pagehide", () => (sessionStorage.tab = tab));
addEventListener("pageshow", () => delete sessionStorage.tab);

export const api = (name, parameters = {}) => `/api/${name}?${new URLSearchParams({ ...parameters, tab })}`;
export const askQuietly = (path) => fetch(path).then((reply) => reply.ok && reply.json()).catch(() => null);

function alert(text) {
  $("alert").textContent = text;
  $("alert").hidden = !text;
}

// If the reply is lost, `happened` tells from the server's status whether the change was made.
async function change(path, body, happened) {
  try {
    return await ask(path, body);
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    alert("The server does not answer, so it is not known yet whether this was saved. Waiting for it…");
    let status;
    while (!(status = await askQuietly(api("status")))) await new Promise((done) => setTimeout(done, 1000));
    alert(happened(status) ? "" : "The connection broke, and this was not saved. Try again.");
    if (!happened(status)) throw error;
    return { status };
  }
}

// `fill` gets a maker of buttons, and gives the list's items and the choices. Cancel and Escape give undefined.
function choose(title, text, fill) {
  const [dialog, [heading, paragraph, list, choices]] = [$("dialog"), $("dialog").children];
  return new Promise((done) => {
    let chosen;
    const button = (label, value) => element("button", { onclick: () => ((chosen = value), dialog.close()) }, label);
    const [items, buttons] = fill(button);
    [heading.textContent, paragraph.textContent] = [title, text];
    list.replaceChildren(...items.map((parts) => element("li", {}, ...parts)));
    choices.replaceChildren(Object.assign(button("Cancel"), { autofocus: true }), ...buttons);
    dialog.onclose = () => done(chosen);
    dialog.showModal();
  });
}

function inWords({ pair, same }) {
  const named = ({ name, publisher, detail, id }) => element("div", {},
    element("bdi", {}, name), " ", element("small", {}, [publisher, detail].filter(Boolean).join(" · ")), element("small", { className: "id" }, id));
  return element("div", {}, element("b", {}, same ? "The same:" : "Different:"), ...pair.map(named));
}

// Gives the earlier answers that are to give way.
function settle({ is_direct, earlier }) {
  if (!is_direct) {
    const text = "Together they say the opposite of this answer, so one of them is wrong, or this one is. Nothing is saved yet.";
    return choose("Earlier answers contradict this one", text, (button) =>
      [earlier.map((answer) => [inWords(answer), button("Take this back, save mine", [answer])]), []]);
  }
  const text = `The file has ${counted(earlier.length, "other answer")} on this, from another tab, another command or earlier. Nothing is saved yet.`;
  return choose("This was already answered differently", text, (button) =>
    [earlier.slice(0, MOST_SHOWN).map((answer) => [inWords(answer)]), [button("Replace with mine", earlier)]]);
}

// Gives the reply, or the `conflict` if the reviewer backs out.
export async function save(name, answer) {
  const [step, withdrawn] = [token(), []];
  while (true) {
    const reply = await change(api(name), { ...answer, step, withdrawn }, (status) => status.undo?.step === step);
    const givingWay = reply.conflict && (await settle(reply.conflict));
    if (!givingWay) return reply;
    withdrawn.push(...givingWay.map(({ pair }) => pair.map(({ row, id }) => ({ row, id }))));
  }
}

export async function undo({ step, is_own, words }) {
  const text = `This tab has no step of its own left. The last one from another tab or an earlier review is ${words}.`;
  if (!is_own && !(await choose("Undo an earlier step?", text, (button) => [[], [button("Undo it", true)]]))) return null;
  return change(api("undo", { step }), {}, (status) => status.undo?.step !== step);
}
