// Draws a run as a message sequence chart: a line for each node, and a row for each event. Only the rows in view
// are drawn, so a long run costs no more than a short one. Texts come from the target, and only ever become text nodes.
"use strict";

const FOCUS = 1, HEARTBEAT = 2, REJECT = 4;
const KINDS = {
  messages: ["sent", "received", "held", "lost"], heartbeats: [], roles: ["role", "restore", "truncation"], commits: ["commit"],
  faults: ["fault", "fault-end", "exit", "start"], calls: ["call", "reply"], points: ["point"], disk: ["disk"], logs: ["log"],
};
const HIDDEN_AT_FIRST = ["heartbeats", "commits", "points", "disk", "logs"];
const ROW_HEIGHTS = [1, 2, 4, 8, 14, 20, 28], LABELLED_HEIGHT = 14;
const TIME_WIDTH = 92, LOG_LINES_AROUND = 80, LOG_LINE_LENGTH = 400;

const byId = id => document.getElementById(id);
const controls = byId("controls"), scroller = byId("scroller"), drawing = byId("drawing");
const { nodes, texts, rows } = JSON.parse(byId("data").textContent);

const events = rows.map(([time, node, kind, text, peer, cause, flags, group, role, source, state], index) => ({
  index, time, node, peer, flags, cause: cause - 1,
  kind: texts[kind], text: texts[text], group: texts[group], role: texts[role], source: texts[source], state: texts[state],
}));
const logLines = events.filter(e => e.kind === "log");
const stateChanges = Array.from({ length: nodes + 1 }, (_, node) => events.filter(e => e.node === node && e.state));
const categoryOfKind = Object.fromEntries(Object.entries(KINDS).flatMap(([category, kinds]) => kinds.map(kind => [kind, category])));

// shown has the events that pass the filters, rowOf each event's place there or -1, and arrows those that join two rows.
let shown = [], arrows = [], zoom = ROW_HEIGHTS.indexOf(20), selected = null;
const rowOf = new Int32Array(events.length);

function make(parent, tag, attributes, text) {
  const element = parent instanceof SVGElement ? document.createElementNS(parent.namespaceURI, tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  if (text !== undefined) element.textContent = text;
  return parent.appendChild(element);
}

// countUpTo returns how many of some events, which are in order, come no later than the event of that index.
function countUpTo(list, index) {
  let low = 0, high = list.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (list[middle].index <= index) low = middle + 1;
    else high = middle;
  }
  return low;
}

const seconds = e => (e.time / 1e6).toFixed(6) + "s";
const rowHeight = () => ROW_HEIGHTS[zoom];
const isCall = e => e.kind === "call" || e.kind === "reply";
const showsAll = () => controls.elements.scope.value === "all";
const middleEvent = () => shown[Math.min(shown.length - 1, Math.floor((scroller.scrollTop + scroller.clientHeight / 2) / rowHeight()))];

// laneX returns where a node's line is. The clients are node 0. The last line leaves room for labels.
function laneX(node) {
  const clients = TIME_WIDTH + 22, first = clients + 70;
  return node ? first + (node - 1) * (scroller.clientWidth - first) / (nodes + 0.5) : clients;
}

function applyFilters() {
  const around = selected ?? middleEvent(), all = showsAll(), search = controls.elements.search.value.toLowerCase();
  const checked = new Set([...controls.querySelectorAll("input[type=checkbox]:checked")].map(box => box.name));
  const showsNode = Array.from({ length: nodes + 1 }, (_, node) => node === 0 || checked.has("n" + node));
  const showsKind = e => checked.has(e.flags & HEARTBEAT ? "heartbeats" : categoryOfKind[e.kind]);
  shown = events.filter(e => showsNode[e.node] && (e.flags & FOCUS && !all || all && (showsKind(e) || e === selected)) &&
    (!search || e.text.toLowerCase().includes(search) || e.group.toLowerCase().includes(search)));
  rowOf.fill(-1);
  shown.forEach((e, row) => { rowOf[e.index] = row; });
  arrows = shown.filter(e => categoryOfKind[e.kind] === "messages" && e.cause >= 0 && rowOf[e.cause] >= 0);
  byId("kinds").disabled = !all;
  byId("count").textContent = `${shown.length.toLocaleString("en")} of ${events.length.toLocaleString("en")} events`;
  layOut(around);
}

// layOut sizes the sheet for the rows, and keeps an event in the middle of the view.
function layOut(around) {
  byId("sheet").style.height = Math.max(scroller.clientHeight, (shown.length + 1) * rowHeight()) + "px";
  if (around) scroller.scrollTop = countUpTo(shown, around.index) * rowHeight() - scroller.clientHeight / 2;
  byId("heads").replaceChildren();
  for (let node = 0; node <= nodes; node++) make(byId("heads"), "text", { x: laneX(node), y: 17, "text-anchor": "middle" }, node ? "n" + node : "clients");
  draw();
}

function draw() {
  const height = rowHeight(), top = scroller.scrollTop;
  const first = Math.floor(top / height), end = Math.min(shown.length, Math.ceil((top + scroller.clientHeight) / height));
  const y = row => (row + 0.5) * height - top, inView = shown.slice(first, end);
  drawing.setAttribute("height", scroller.clientHeight);
  drawing.replaceChildren();
  inView.forEach((e, i) => {
    const look = e === selected ? " selected" : showsAll() && e.flags & FOCUS ? " focus" : "";
    make(drawing, "rect", { class: "row" + look, "data-index": e.index, x: 0, y: y(first + i) - height / 2, width: "100%", height });
  });
  for (let node = 1; node <= nodes; node++) drawLife(node, inView, y(first) - height / 2);
  make(drawing, "rect", { class: "life follower", x: laneX(0) - 0.5, y: 0, width: 1, height: inView.length * height });
  for (const e of arrows) {
    const cause = events[e.cause], from = rowOf[e.cause], to = rowOf[e.index];
    if (to >= first && from < end) drawArrow(laneX(cause.node), y(from), laneX(e.node), y(to), cause.node === e.node ? "waited" : classesOf(e));
  }
  // Last, so that no arrow strikes a label through.
  inView.forEach((e, i) => drawEvent(e, y(first + i), first + i));
  showLogs(selected && rowOf[selected.index] >= first && rowOf[selected.index] < end ? selected : middleEvent());
}

// drawLife colours a node's line by its state, which events that are hidden may also have changed.
function drawLife(node, inView, top) {
  const stateAt = e => stateChanges[node][countUpTo(stateChanges[node], e.index) - 1]?.state ?? "follower";
  for (let from = 0, to = 1; from < inView.length; to++) {
    if (to < inView.length && stateAt(inView[to]) === stateAt(inView[from])) continue;
    make(drawing, "rect", { class: "life " + stateAt(inView[from]), x: laneX(node) - 4, y: top + from * rowHeight(), width: 8, height: (to - from) * rowHeight() });
    from = to;
  }
}

const classesOf = e => e.kind + (e.flags & REJECT ? " reject" : "") + (e.flags & HEARTBEAT ? " heartbeat" : "");

function drawArrow(x1, y1, x2, y2, classes) {
  // A message that waits at one node bends away from its line.
  const bend = x1 === x2 ? 36 : 0, viaX = (x1 + x2) / 2 - bend, viaY = (y1 + y2) / 2;
  const angle = Math.atan2(y2 - viaY, x2 - viaX), size = Math.min(8, rowHeight());
  const barb = turn => `M${x2},${y2} l${-size * Math.cos(angle + turn)},${-size * Math.sin(angle + turn)}`;
  make(drawing, "path", { class: "arrow " + classes, d: `M${x1},${y1} Q${viaX},${viaY} ${x2},${y2} ${barb(0.4)} ${barb(-0.4)}` });
}

// labelOf is brief where an arrow says the rest. The details have it all.
function labelOf(e) {
  const line = e.text.split("\n")[0].slice(0, 200), group = e.group ? `  [${e.group}]` : "";
  if (e.kind === "received" && rowOf[e.cause] >= 0) return line.replace(/ from n\d+|:.*/g, "");
  if (e.kind === "fault") return line.replace(/, on trigger: .*/, "");
  return (e.kind === "lost" ? "✕ " : "") + line.replace(/^sends /, "") + group;
}

function drawEvent(e, y, row) {
  const x = laneX(e.node), height = rowHeight(), labelled = height >= LABELLED_HEIGHT;
  if (isCall(e)) drawArrow(e.kind === "call" ? laneX(0) : x, y, e.kind === "call" ? x : laneX(0), y, classesOf(e));
  else make(drawing, "circle", { class: "dot " + e.kind, cx: x, cy: y, r: categoryOfKind[e.kind] === "faults" ? 4 : Math.min(2.5, height / 2) });
  if (row % Math.ceil(LABELLED_HEIGHT / height) === 0) make(drawing, "text", { class: "time", x: TIME_WIDTH - 6, y, "text-anchor": "end" }, seconds(e));
  if (!labelled && e.kind !== "fault" && e.kind !== "exit") return;
  const label = labelOf(e);
  // A label that has no room on the right of its line goes on the left, if there is more there.
  const roomOnRight = scroller.clientWidth - x, onLeft = !isCall(e) && label.length * 6.4 > roomOnRight && x - TIME_WIDTH > roomOnRight;
  const fits = Math.floor((onLeft ? x - TIME_WIDTH - 10 : roomOnRight - 10) / 6.4);
  if (isCall(e) && label.length > fits) make(drawing, "text", { class: classesOf(e), x: laneX(0) + 12, y }, label);
  else make(drawing, "text", { class: classesOf(e), x: x + (onLeft ? -10 : 10), y, "text-anchor": onLeft ? "end" : "start" }, label.length > fits ? label.slice(0, fits - 1) + "…" : label);
}

// showLogs shows the merged logs around an event, with a rule under the last line before it.
function showLogs(around) {
  const pane = byId("logs"), before = around ? countUpTo(logLines, around.index) : 0;
  if (pane.dataset.before === String(before)) return;
  pane.dataset.before = before;
  pane.replaceChildren(logLines.length ? "" : "The nodes printed nothing.");
  for (let i = Math.max(0, before - LOG_LINES_AROUND); i < Math.min(logLines.length, before + LOG_LINES_AROUND); i++) {
    const e = logLines[i], line = make(pane, "div", { class: i >= before ? "later" : i === before - 1 ? "current" : "", "data-index": e.index });
    make(line, "b", {}, `n${e.node} ${seconds(e)}`);
    line.append(e.text.length > LOG_LINE_LENGTH ? e.text.slice(0, LOG_LINE_LENGTH) + "…" : e.text);
  }
  const current = pane.querySelector(".current");
  pane.scrollTop = current ? current.offsetTop + current.offsetHeight - pane.clientHeight * 0.7 : 0;
}

function select(e) {
  selected = e;
  const details = byId("details"), cause = events[e.cause];
  details.replaceChildren();
  make(details, "b", {}, `n${e.node} ${e.text}`);
  const list = make(details, "dl", {});
  const fields = {
    Event: `${e.index + 1}, ${e.kind}`, Time: seconds(e), Role: e.role, Group: e.group, Peer: e.peer ? "n" + e.peer : "",
    After: cause ? `n${cause.node} ${cause.text.split("\n")[0]}, ${((e.time - cause.time) / 1e3).toFixed(3)} ms earlier` : "",
  };
  for (const [name, value] of Object.entries(fields).filter(field => field[1])) {
    make(list, "dt", {}, name);
    make(list, "dd", {}, value);
  }
  if (e.source) make(details, "pre", {}, e.source.split("\n").map(frame => frame.replace(/^(\S+) {2}(\S+) {2}/, "$1  $2\n    ")).join("\n"));
  const y = rowOf[e.index] * rowHeight() - scroller.scrollTop;
  if (y < 0 || y > scroller.clientHeight - rowHeight()) layOut(e);
  else draw();
}

function zoomBy(steps) {
  const around = selected ?? middleEvent();
  zoom = Math.max(0, Math.min(ROW_HEIGHTS.length - 1, zoom + steps));
  layOut(around);
}

function addCheckbox(parent, name, checked) {
  const label = make(parent, "label", {});
  make(label, "input", { type: "checkbox", name }).checked = checked;
  label.append(name);
}

function eventAt(click) {
  return events[click.target.closest("[data-index]")?.dataset.index];
}

for (let node = 1; node <= nodes; node++) addCheckbox(byId("nodes"), "n" + node, true);
for (const category of Object.keys(KINDS)) addCheckbox(byId("kinds"), category, !HIDDEN_AT_FIRST.includes(category));
controls.addEventListener("input", applyFilters);
controls.addEventListener("submit", submit => submit.preventDefault());
byId("in").addEventListener("click", () => zoomBy(1));
byId("out").addEventListener("click", () => zoomBy(-1));
scroller.addEventListener("scroll", draw);
scroller.addEventListener("wheel", wheel => {
  if (!wheel.ctrlKey) return;
  wheel.preventDefault();
  zoomBy(wheel.deltaY < 0 ? 1 : -1);
}, { passive: false });
scroller.addEventListener("keydown", key => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[key.key], next = step && shown[selected ? countUpTo(shown, selected.index) - 1 + step : 0];
  if (!next) return;
  key.preventDefault();
  select(next);
});
drawing.addEventListener("click", click => eventAt(click) && select(eventAt(click)));
byId("logs").addEventListener("click", click => {
  if (!eventAt(click)) return;
  [selected, controls.elements.scope.value] = [eventAt(click), "all"];
  applyFilters();
  select(selected);
});
window.addEventListener("resize", () => layOut(middleEvent()));

if (!events.some(e => e.flags & FOCUS)) controls.elements.scope.value = "all";
applyFilters();
if (shown.length * ROW_HEIGHTS.at(-1) < scroller.clientHeight) zoomBy(1);
// The last key event is the failure itself.
if (shown.length) select(showsAll() ? shown[0] : shown.at(-1));
