"use strict";
// Names reach the page only as text nodes and attribute values, never as markup.
const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const albums = [...data.sources, ...data.methods];
const albumOf = (method) => data.sources.length + method;
const address = (album, pair) => `${data.albums[album]}/${data.files[pair]}`;
const shown = (score) => (score === null ? "undefined" : score.toFixed?.(4) ?? score);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
// Okabe and Ito's colours, which colour-blind readers can tell apart, and then other hues.
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#888888"];
const colour = (method) => COLOURS[method] ?? `hsl(${method * 137} 65% 40%)`;

function make(tag, attributes, ...children) {
  const node = ["svg", "line", "path", "text"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function fill(select, names, chosen) {
  for (const name of names) select.append(make("option", {}, name));
  select.selectedIndex = chosen;
}

/** The pairs that have a finite score, as [pair, score]. */
const finite = (scores) => [...scores.entries()].filter(([, score]) => Number.isFinite(score));

// Paired differences

function showDifferences() {
  document.querySelectorAll("#differences .scroll").forEach((table, index) => {
    table.hidden = index !== $("baseline").selectedIndex;
  });
}

// Distributions

const PLOT = { left: 52, right: 385, top: 28, bottom: 215 };

/** Round numbers that cover low to high. */
function ticks(low, high) {
  const rough = (high - low || Math.abs(high) || 1) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step);
  const length = Math.max(Math.ceil(high / step) - first, 1) + 1;
  return Array.from({ length }, (_, k) => +((first + k) * step).toPrecision(10));
}

function plot(metric, cumulative) {
  const { left, right, top, bottom } = PLOT;
  const svg = make("svg", { viewBox: "0 0 400 252", role: "img", "aria-label": metric.name },
    make("text", { x: left, y: 16, class: "title" }, metric.heading));
  const series = metric.values.map(finite);
  const scores = series.flat().map(([, score]) => score).sort((a, b) => a - b);
  if (!scores.length) {
    svg.append(make("text", { x: left, y: 120 }, "No pair has a finite score."));
    return svg;
  }
  const count = data.pairs.length;
  // A ratio such as People has wild values, which would flatten the rest.
  const [lower, upper] = [0.1, 0.9].map((share) => scores[Math.floor(share * scores.length)]);
  const reach = 2 * (upper - lower) || Infinity;
  const ys = ticks(Math.max(scores[0], lower - reach), Math.min(scores.at(-1), upper + reach));
  const beyond = scores.filter((score) => score < ys[0] || score > ys.at(-1)).length;
  const xs = cumulative ? ticks(0, 1) : ticks(0, count).filter((x) => x % 1 === 0 && x <= count);
  const across = (x) => left + (x / (cumulative ? 1 : count)) * (right - left);
  const up = (y) => bottom - clamp((y - ys[0]) / (ys.at(-1) - ys[0]), 0, 1) * (bottom - top);
  const label = (x, y, anchor, text) => make("text", { x, y, "text-anchor": anchor }, text);
  if (beyond) svg.append(label(right, 16, "end", `${beyond} beyond the scale, drawn at its end`));
  for (const y of ys) {
    svg.append(make("line", { x1: left, x2: right, y1: up(y), y2: up(y) }),
      label(left - 6, up(y) + 4, "end", y));
  }
  for (const x of xs) svg.append(label(across(x), bottom + 16, "middle", x));
  svg.append(label((left + right) / 2, bottom + 32, "middle", cumulative ? "share of pairs" : "pair"));

  const points = series.flatMap((line, method) => {
    if (cumulative) line.sort((a, b) => a[1] - b[1]);
    const placed = line.map(([pair, score], rank) => (
      { method, pair, x: across(cumulative ? (rank + 1) / line.length : pair + 1), y: up(score) }));
    const path = placed.map(({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`);
    const draw = (d, style) => svg.append(make("path", { d, style, stroke: colour(method) }));
    if (path.length) draw(`M${path.join("L")}`, "");
    if (path.length <= 50) draw(path.map((point) => `M${point}h0`).join(""), "stroke-width: 4.5");
    return placed;
  });
  svg.onclick = (event) => {
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    const distance = ({ x, y }) => Math.hypot(x - at.x, y - at.y);
    const { method, pair } = points.reduce((a, b) => (distance(b) < distance(a) ? b : a));
    visit(method, pair);
  };
  return svg;
}

function showPlots() {
  const cumulative = $("order").selectedIndex === 0;
  $("plots").replaceChildren(...data.metrics.map((metric) => plot(metric, cumulative)));
}

// Viewer

/** The part that every pane shows: its top left corner as a share of the picture, and the zoom. */
const view = { x: 0, y: 0, zoom: 1 };

function move(dx, dy) {
  view.x = clamp(view.x + dx, 0, 1 - 1 / view.zoom);
  view.y = clamp(view.y + dy, 0, 1 - 1 / view.zoom);
  $("panes").style.setProperty("--view",
    `scale(${view.zoom}) translate(${-100 * view.x}%, ${-100 * view.y}%)`);
  $("panes").classList.toggle("zoomed", view.zoom >= 3);
}

/** Zoom to 2 ** level, about a point given as a share of the pane. */
function zoomTo(level, x = 0.5, y = 0.5) {
  $("zoom").value = level;
  const before = view.zoom;
  view.zoom = 2 ** $("zoom").value;
  move(x / before - x / view.zoom, y / before - y / view.zoom);
}

function wipeTo(percent) {
  $("slider").value = percent;
  $("wipe").style.setProperty("--wipe", `${$("slider").value}%`);
}

function link(pane) {
  const place = (event) => {
    const box = pane.getBoundingClientRect();
    return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
  };
  pane.onwheel = (event) => {
    if (view.zoom > 1 || event.deltaY < 0) event.preventDefault();
    zoomTo(Math.log2(view.zoom) - clamp(event.deltaY / 200, -0.5, 0.5), ...place(event));
  };
  pane.onpointerdown = (start) => {
    let last = place(start);
    document.onpointermove = (event) => {
      const [x, y] = place(event);
      if (start.target.tagName === "I") wipeTo(100 * x);
      else move((last[0] - x) / view.zoom, (last[1] - y) / view.zoom);
      last = [x, y];
    };
  };
}

function showPair() {
  const pair = $("pair").selectedIndex;
  const sides = [$("right").selectedIndex, $("left").selectedIndex, ...albums.keys()];
  $("lost").hidden = true;
  $("panes").querySelectorAll("img").forEach((image, k) => { image.src = address(sides[k], pair); });
  const row = (name, tag, cells) =>
    make("tr", {}, make("th", {}, name), ...cells.map((text) => make(tag, {}, text)));
  $("pair-scores").replaceChildren(
    row(data.pairs[pair], "th", data.metrics.map((metric) => metric.heading)),
    ...data.methods.map((name, method) =>
      row(name, "td", data.metrics.map((metric) => shown(metric.values[method][pair])))));
}

function turn(step) {
  $("pair").selectedIndex = ($("pair").selectedIndex + step + data.pairs.length) % data.pairs.length;
  showPair();
}

function visit(method, pair) {
  if ($("right").selectedIndex === albumOf(method)) $("right").selectedIndex = $("left").selectedIndex;
  $("left").selectedIndex = albumOf(method);
  $("pair").selectedIndex = pair;
  showPair();
  $("viewer").scrollIntoView();
}

// Worst pairs

function showWorst() {
  const { values, sign } = data.metrics[$("metric").selectedIndex];
  $("worst-rows").replaceChildren(...data.methods.flatMap((name, method) => {
    const rival = (pair) => sign * Math.max(...finite(values.map((scores) => scores[pair]))
      .filter(([other]) => other !== method).map(([, score]) => sign * score));
    const worst = finite(values[method])
      .map(([pair, score]) => [pair, $("relative").checked ? score - rival(pair) : score])
      .filter(([, score]) => Number.isFinite(score))
      .sort((a, b) => sign * (a[1] - b[1]))
      .slice(0, 6);
    const buttons = worst.map(([pair, score]) => Object.assign(
      make("button", {}, make("img", { loading: "lazy", alt: "", src: address(albumOf(method), pair) }),
        make("small", {}, `${data.pairs[pair]}: ${shown(score)}`)),
      { onclick: () => visit(method, pair) }));
    return [make("h3", {}, name), make("div", { class: "strip" }, ...buttons)];
  }));
}

// Start

$("legend").append(...data.methods.map((name, method) =>
  make("span", { style: `border-color: ${colour(method)}` }, name)));
$("all").append(...albums.map((name) => make("figure", {},
  make("div", { class: "pane" }, make("img", { alt: name })), make("figcaption", {}, name))));
fill($("pair"), data.pairs, 0);
fill($("left"), albums, albumOf(0));
fill($("right"), albums, data.methods.length > 1 ? albumOf(1) : 1);
const names = data.metrics.map((metric) => metric.name);
fill($("metric"), names, Math.max(names.indexOf("Qabf"), 0));

document.querySelectorAll(".pane").forEach(link);
document.onpointerup = document.onpointercancel = () => { document.onpointermove = null; };
$("panes").addEventListener("error", () => { $("lost").hidden = false; }, true);
$("baseline")?.addEventListener("change", showDifferences);
$("order").onchange = showPlots;
$("pair").onchange = $("left").onchange = $("right").onchange = showPair;
$("previous").onclick = () => turn(-1);
$("next").onclick = () => turn(1);
$("slider").oninput = () => wipeTo($("slider").value);
$("zoom").oninput = () => zoomTo($("zoom").value);
$("metric").onchange = $("relative").onchange = showWorst;

showPlots();
showPair();
showWorst();
wipeTo(50);
zoomTo(0);
