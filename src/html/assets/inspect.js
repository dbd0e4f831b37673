"use strict";

const ROW = 26; // the height of a token, in pixels
const MEAN = "mean";
const PLACES = { encoder: "Encoder", decoder: "Masked", cross: "Cross" };

const $ = (id) => document.getElementById(id);
const page = JSON.parse($("data").textContent);
let view = page.view;
const gates = Object.fromEntries(view.sites.map((site) => [site.name, site.heads.map(() => 1)]));
const sitesAt = (place) => view.sites.filter((site) => site.place === place);
const chosen = { place: "cross", layer: Math.max(0, sitesAt("cross").length - 2), head: MEAN };
const chosenSite = () => sitesAt(chosen.place)[chosen.layer];

function element(tag, attributes = {}, ...children) {
  const node = ["line", "rect", "text", "title"].includes(tag)
    ? document.createElementNS($("map").namespaceURI, tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

// The decoder's rows are named by the token that they read, but in cross-attention by the one
// that they go on to write.
function chosenTokens() {
  const source = [...view.source_tokens, "</s>"];
  const read = ["<s>", ...view.target_tokens];
  const written = [...view.target_tokens, "</s>"];
  return { encoder: [source, source], decoder: [read, read], cross: [written, source] }[chosen.place];
}

function chosenWeights() {
  const { heads, weights } = chosenSite();
  if (chosen.head !== MEAN) return weights[heads.indexOf(chosen.head)];
  const mean = (i, j) => weights.reduce((sum, head) => sum + head[i][j], 0) / weights.length;
  return weights[0].map((row, i) => row.map((_, j) => mean(i, j)));
}

// ---- Choosing what to see

function choose(change) {
  const before = { ...chosen };
  Object.assign(chosen, change);
  chosen.layer = Math.min(chosen.layer, sitesAt(chosen.place).length - 1);
  if (!chosenSite().heads.includes(chosen.head)) chosen.head = MEAN;
  drawChoices();
  if (chosen.place !== before.place) buildTiles();
  draw();
}

// A group is rebuilt only if its options change, so that it keeps the keyboard's focus.
function drawRadios(name, label, options) {
  const group = $(name);
  if (group.dataset.options !== String(options)) {
    group.dataset.options = options;
    const radios = options.map(([value, text]) => {
      const onchange = () => choose({ [name]: value });
      return element("label", {}, element("input", { type: "radio", name, value, onchange }), text);
    });
    group.replaceChildren(element("span", {}, label), ...radios);
  }
  for (const radio of group.elements) radio.checked = radio.value === String(chosen[name]);
}

function drawChoices() {
  drawRadios("place", "Attention", Object.entries(PLACES));
  drawRadios("layer", "Layer", sitesAt(chosen.place).map((site) => [site.layer, site.layer]));
  drawRadios("head", "Head", [[MEAN, "Mean"], ...chosenSite().heads.map((head) => [head, head])]);
  for (const id of ["only-in-layer", "only-in-model"]) $(id).disabled = chosen.head === MEAN;
}

// ---- The lines and the heat map

function drawLines(weights, focus) {
  const height = ROW * Math.max(weights.length, weights[0].length);
  $("lines").setAttribute("viewBox", `0 0 100 ${height}`);
  $("lines").style.height = `${height}px`;
  const lines = [];
  weights.forEach((row, i) => row.forEach((weight, j) => {
    if (weight < 0.02 || (focus && focus.index !== (focus.side === "queries" ? i : j))) return;
    lines.push(element("line", {
      x1: 0, y1: (i + 0.5) * ROW, x2: 100, y2: (j + 0.5) * ROW,
      "stroke-width": 1.5 + 10 * weight,
      opacity: focus ? 0.25 + 0.75 * weight : 0.9 * weight,
      class: focus?.query === i && focus.key === j ? "strongest" : "",
      "data-query": i, "data-key": j,
    }));
  }));
  $("lines").replaceChildren(...lines);
}

function drawMap(weights, queries, keys) {
  const cell = 22;
  const margin = (tokens) => 14 + 7 * Math.max(...tokens.map((token) => token.length));
  const [left, top] = [margin(queries), 0.87 * margin(keys)];
  const parts = [
    ...queries.map((token, i) => element("text", { x: left - 6, y: top + (i + 0.7) * cell, "text-anchor": "end" }, token)),
    ...keys.map((token, j) => element("text", { transform: `translate(${left + (j + 0.6) * cell} ${top - 6}) rotate(-60)` }, token)),
  ];
  weights.forEach((row, i) => row.forEach((weight, j) => parts.push(element("rect", {
    id: `cell-${i}-${j}`, x: left + j * cell, y: top + i * cell, width: cell - 2, height: cell - 2, rx: 3,
    opacity: 0.04 + 0.96 * weight,
  }, element("title", {}, `${queries[i]} → ${keys[j]}: ${weight.toFixed(3)}`)))));
  $("map").setAttribute("viewBox", `0 0 ${left + (keys.length + 1) * cell} ${top + queries.length * cell}`);
  $("map").replaceChildren(...parts);
}

// For a token on the left, what it attends to most; for one on the right, what attends to it most.
function showStrongest(side, index) {
  const weights = chosenWeights();
  for (const node of document.querySelectorAll(".strongest, .chosen")) node.classList.remove("strongest", "chosen");
  if (!side) {
    $("strongest").textContent = "Hover over a token, or reach it with Tab and the arrow keys.";
    drawLines(weights);
    return;
  }
  const candidates = side === "queries" ? weights[index] : weights.map((row) => row[index]);
  const best = candidates.indexOf(Math.max(...candidates));
  const [query, key] = side === "queries" ? [index, best] : [best, index];
  const [queries, keys] = chosenTokens();
  $(side).children[index].classList.add("chosen");
  $(side === "queries" ? "keys" : "queries").children[best].classList.add("strongest");
  $(`cell-${query}-${key}`).classList.add("strongest");
  const weight = weights[query][key].toFixed(2);
  $("strongest").textContent = side === "queries"
    ? `“${queries[query]}” attends most to “${keys[key]}” (${weight})`
    : `“${keys[key]}” gets most from “${queries[query]}” (${weight})`;
  drawLines(weights, { side, index, query, key });
}

function drawTokens(side, tokens) {
  const leave = () => showStrongest();
  $(side).replaceChildren(...tokens.map((token, index) => {
    const enter = () => showStrongest(side, index);
    const onkeydown = (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step) return;
      event.preventDefault();
      $(side).children[index + step]?.focus();
    };
    const handlers = { onmouseenter: enter, onfocus: enter, onmouseleave: leave, onblur: leave, onkeydown };
    return element("button", { tabindex: index === 0 ? 0 : -1, ...handlers }, token);
  }));
}

function draw() {
  const [queries, keys] = chosenTokens();
  const { mechanism } = chosenSite();
  $("translation").textContent = view.translation;
  $("caption").textContent = `${PLACES[chosen.place]} attention, layer ${chosen.layer}, ` +
    (chosen.head === MEAN ? "mean of the heads" : `head ${chosen.head}`) +
    (mechanism === "standard" ? "" : ` (${mechanism})`);
  drawTokens("queries", queries);
  drawTokens("keys", keys);
  drawMap(chosenWeights(), queries, keys);
  showStrongest();
  paintTiles();
}

// ---- All heads, and their gates

function buildTiles() {
  $("pictures").replaceChildren(...sitesAt(chosen.place).map((site) =>
    element("div", { class: "layer" }, ...site.heads.map((head, i) => {
      const name = `${site.name}.${head}`;
      const onclick = () => choose({ layer: site.layer, head });
      const tile = element("div", { class: "tile", id: name }, element("button", { onclick }, element("canvas"), name));
      const oninput = (event) => {
        gates[site.name][i] = Number(event.target.value);
        refresh();
      };
      const slider = { type: "range", min: 0, max: 1, step: 0.05, "aria-label": `Gate of ${name}`, oninput };
      if (page.live) tile.append(element("input", slider));
      return tile;
    }))));
}

function paintTiles() {
  for (const site of sitesAt(chosen.place)) {
    site.heads.forEach((head, i) => {
      const tile = $(`${site.name}.${head}`);
      const canvas = tile.querySelector("canvas");
      const weights = site.weights[i];
      [canvas.height, canvas.width] = [weights.length, weights[0].length];
      const pen = canvas.getContext("2d");
      pen.fillStyle = getComputedStyle(canvas).color;
      weights.forEach((row, y) => row.forEach((weight, x) => {
        pen.globalAlpha = weight;
        pen.fillRect(x, y, 1, 1);
      }));
      canvas.style.opacity = 0.15 + 0.85 * gates[site.name][i];
      tile.firstChild.setAttribute("aria-pressed", site.layer === chosen.layer && head === chosen.head);
      if (page.live) tile.lastChild.value = gates[site.name][i];
    });
  }
}

// One request at a time; what changes meanwhile is sent after it.
let isAsking = false;
let isStale = false;
async function refresh() {
  isStale = true;
  if (isAsking) return;
  isAsking = true;
  while (isStale) {
    isStale = false;
    try {
      const body = JSON.stringify({ text: $("text").value, gates });
      const response = await fetch("inspect", { method: "POST", headers: { "Content-Type": "application/json" }, body });
      const answer = await response.json();
      if (!response.ok) throw new Error(answer.error);
      view = answer;
      draw();
      $("error").hidden = true;
    } catch (error) {
      $("error").textContent = error.message;
      $("error").hidden = false;
    }
  }
  isAsking = false;
}

function openGates(isOpen) {
  for (const site of view.sites) gates[site.name] = site.heads.map((head) => (isOpen(site, head) ? 1 : 0));
  refresh();
}

// ---- The table of `tolk heads`

function drawMeasures() {
  const { headings, rows } = page.measures;
  const heading = (text, column) => {
    const onclick = () => {
      rows.sort((a, b) => (column === 0 ? a[0].localeCompare(b[0], "en", { numeric: true }) : b[column] - a[column]));
      body.replaceChildren(...rows.map(row));
    };
    return element("th", {}, element("button", { onclick }, text));
  };
  const row = ([name, ...cells]) => {
    const [place, layer, head] = name.split(".");
    const onclick = () => {
      choose({ place, layer: Number(layer), head: Number(head) });
      scrollTo(0, 0);
    };
    return element("tr", {}, element("td", {}, element("button", { onclick }, name)), ...cells.map((cell) => element("td", {}, cell)));
  };
  const body = element("tbody", {}, ...rows.map(row));
  $("measures").append(element("table", {}, element("thead", {}, element("tr", {}, ...headings.map(heading))), body));
  $("measured").hidden = false;
}

$("text").value = view.source;
$("sentence").onsubmit = (event) => event.preventDefault();
if (page.live) {
  $("text").readOnly = false;
  $("text").oninput = refresh;
  $("gating").hidden = false;
  $("only-in-layer").onclick = () => openGates((site, head) => site !== chosenSite() || head === chosen.head);
  $("only-in-model").onclick = () => openGates((site, head) => site === chosenSite() && head === chosen.head);
  $("all-on").onclick = () => openGates(() => true);
}
if (page.measures) drawMeasures();
drawChoices();
buildTiles();
draw();
