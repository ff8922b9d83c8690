// Ask the server; with a body, by POST. A failure is shown in the page's alert, and thrown.
export async function ask(path, body) {
  const alert = document.getElementById("alert");
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  try {
    const reply = await fetch(path, body === undefined ? {} : post);
    if (!reply.ok) throw new Error((await reply.json().catch(() => ({}))).error ?? reply.statusText);
    alert.hidden = true;
    return await reply.json();
  } catch (error) {
    alert.textContent = error instanceof TypeError ? "The server does not answer." : error.message;
    alert.hidden = false;
    throw error;
  }
}

// Build an element. Strings among the children become text, never markup.
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const $ = (id) => document.getElementById(id);
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// For a search that minds neither case nor accents.
export const folded = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
export const holdsWords = (text, search) => folded(search).split(/\s+/).every((word) => text.includes(word));
