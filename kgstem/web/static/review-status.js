// The figures under the question.
import { $, counted } from "./common.js";

export const percent = (share) => `${Math.round(100 * share)}%`;
const about = (count) => (count < 0.5 ? "0" : (count < 10 ? Math.round(count) : +count.toPrecision(2)).toLocaleString("en"));

function showShare(card, share) {
  const [range, marker] = card.querySelector(".range").children;
  card.querySelector(".figure").textContent = share ? percent(share.value) : "–";
  card.querySelector(".muted").textContent =
    !share ? "Needs more answers on the sample"
    : share.low === 1 ? "By your answers"
    : `${percent(share.low)} to ${percent(share.high)} (95% interval)`;
  range.hidden = marker.hidden = !share;
  if (!share) return;
  Object.assign(range.style, { left: percent(share.low), right: percent(1 - share.high) });
  marker.style.left = percent(share.value);
}

function showOutlook({ left, false_links, missed_links, trend, recent, advice }) {
  $("advice").textContent = advice;
  $("recent").textContent = `${recent} ${counted(left, "pair")} not yet asked.`;
  $("errors").textContent = about(false_links + missed_links);
  $("sorts").textContent = `About ${about(false_links)} false links and ${about(missed_links)} missed`;
  const most = Math.max(...trend, 1);
  const points = trend.map((errors, at) => [(100 * at) / (trend.length - 1 || 1), 39 - (38 * errors) / most]);
  $("trend").querySelector("polyline").setAttribute("points", points.join(" "));
  $("trend").querySelector("p").textContent = trend.length > 1
    ? `From ${about(trend[0])} to ${about(trend.at(-1))} in ${counted(trend.length - 1, "answer")}`
    : "Starts with your first answer";
}

export function showFigures({ decided, links, learning, problem, estimate, outlook }) {
  $("decided").textContent = (decided.same + decided.different + decided.unsure).toLocaleString("en");
  $("verdicts").textContent = Object.entries(decided).map(([verdict, count]) => `${count} ${verdict}`).join(", ");
  $("links").textContent = links.toLocaleString("en");
  $("model").textContent = problem ?? (learning ? "Retraining in the background…" : "The model is up to date");
  $("sampled").textContent = counted(estimate.answers, "answer");
  for (const measure of ["precision", "recall"]) showShare($(measure), estimate[measure]);
  showOutlook(outlook);
}
