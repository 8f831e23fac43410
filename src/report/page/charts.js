// Builds Vega specifications. Users' names only ever appear as data, never in an expression.

const vegaExports = {};
function requireVega(name) {
  if (!vegaExports[name]) vegaModules[name]((vegaExports[name] = {}), requireVega, {});
  return vegaExports[name];
}
for (const name of ["vega-transforms", "vega-view-transforms", "vega-encode"]) {
  Object.assign(requireVega("vega-dataflow").transforms, requireVega(name));
}

// Okabe and Ito's palette, which colour-blind readers can tell apart.
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#000000", "#999999"];
const GREY = "#98a2ab";
const views = new Map();
let drawing = Promise.resolve();

const linear = (title, more = {}) => ({title, scale: {type: "linear", zero: false, nice: true, ...more}, axis: {grid: true, tickCount: 6}});
const share = (title) => linear(title, {domain: [0, 1]});
const bands = (domain, axis = {}, padding = 0.15) => ({scale: {type: "band", domain, padding}, axis: {ticks: false, labelPadding: 4, labelLimit: 260, ...axis}});
const UPRIGHT = {labelAngle: -90, labelAlign: "right", labelBaseline: "middle"};
const groups = (domain, title) => ({title, scale: {type: "ordinal", domain, range: COLOURS}});
const distinct = (values) => [...new Set(values)];

// A layer's rows have x and y, and perhaps x2 or y2, a group or value `c`, and a `tip`.
function markOf(layer, index, options) {
  const isBand = (axis) => options[axis].scale.type === "band";
  const isRect = layer.type === "rect";
  const place = (axis, field) => ({scale: axis, field, band: isBand(axis) && !isRect ? 0.5 : 0});
  const enter = {tooltip: {field: "tip"}};
  for (const [axis, size] of [["x", "width"], ["y", "height"]]) {
    const has = (field) => layer.rows.length > 0 && field in layer.rows[0];
    if (has(axis)) {
      enter[axis] = place(axis, axis);
    } else {
      Object.assign(enter, {[axis]: {value: 0}, [`${axis}2`]: {signal: size}});
    }
    if (has(`${axis}2`)) enter[`${axis}2`] = place(axis, `${axis}2`);
    if (isRect && isBand(axis)) enter[size] = {scale: axis, band: 1};
  }
  const paint = ["line", "rule"].includes(layer.type) ? "stroke" : "fill";
  enter[paint] = options.colour && layer.rows.some((row) => "c" in row) ? {scale: "c", field: "c"} : {value: COLOURS[0]};
  for (const [key, value] of Object.entries(layer.style ?? {})) enter[key] = value.field || value.signal ? value : {value};
  const mark = {type: layer.type, from: {data: `layer${index}`}, encode: {enter}, aria: false};
  if (layer.type !== "line") return mark;
  const facet = {name: "series", data: `layer${index}`, groupby: "c"};
  return {type: "group", from: {facet}, marks: [{...mark, from: {data: "series"}}]};
}

function specOf(options) {
  const domainOf = (fields) => ({fields: options.layers.flatMap((_, index) => fields.map((field) => ({data: `layer${index}`, field})))});
  const scales = [["x", "width"], ["y", "height"]].map(([name, range]) => ({name, range, domain: domainOf([name, `${name}2`]), ...options[name].scale}));
  const colour = options.colour;
  const isGradient = colour?.scale.type === "linear";
  return {
    width: options.width ?? 280,
    height: options.height ?? 240,
    padding: 5,
    background: "white",
    config: {
      axis: {gridColor: "#e9edf0", domainColor: GREY, tickColor: GREY, labelFontSize: 11, titleFontSize: 12, titleFontWeight: "normal", aria: false},
      legend: {labelFontSize: 11, titleFontWeight: "normal", labelLimit: 260, symbolLimit: 64},
    },
    data: options.layers.map((layer, index) => ({name: `layer${index}`, values: layer.rows})),
    scales: colour ? [...scales, {name: "c", ...colour.scale}] : scales,
    axes: [["x", "bottom"], ["y", "left"]].map(([scale, orient]) => ({scale, orient, title: options[scale].title, ...options[scale].axis})),
    legends: colour && !colour.hidden ? [{fill: "c", title: colour.title, ...(isGradient ? {gradientLength: 110} : {}), ...colour.legend}] : [],
    marks: options.layers.map((layer, index) => markOf(layer, index, options)),
  };
}

function showTooltip(handler, event, item, text) {
  const tooltip = document.getElementById("tooltip");
  tooltip.hidden = !text;
  if (!text) return;
  tooltip.textContent = text;
  tooltip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 20))}px`;
  tooltip.style.top = `${Math.min(event.clientY + 14, innerHeight - tooltip.offsetHeight)}px`;
}

// Charts are drawn one after another, so that the text above them shows at once.
function chart(parent, title, caption, options) {
  const figure = add(parent, "figure");
  const plot = add(figure, "div", "", "plot");
  const legend = add(figure, "figcaption");
  add(legend, "b", `${title}. `);
  legend.append(caption);
  const marks = options.layers.reduce((sum, layer) => sum + layer.rows.length, 0);
  add(legend, "button", "Save as SVG").onclick = async () => {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([await views.get(figure).toSVG()], {type: "image/svg+xml"}));
    link.download = `${title.toLowerCase().replace(/[^a-z0-9]+/g, "-")}.svg`;
    link.click();
  };
  drawing = drawing.then(async () => {
    await new Promise((resume) => setTimeout(resume));
    if (!figure.isConnected) return;
    const runtime = requireVega("vega-parser").parse(specOf(options));
    const view = new (requireVega("vega-view").View)(runtime, {container: plot, renderer: marks > 4000 ? "canvas" : "svg", tooltip: showTooltip});
    views.set(figure, view);
    await view.runAsync();
  }).catch(console.error);
}

function clearCharts(element) {
  for (const figure of element.querySelectorAll("figure")) {
    views.get(figure)?.finalize();
    views.delete(figure);
  }
  element.replaceChildren();
}

// A line for each group, with unseen points that carry the tooltips.
const lines = (rows) => [{type: "line", rows, style: {strokeWidth: 1.8}}, {type: "symbol", rows, style: {size: 70, fillOpacity: 0}}];
const guide = (row) => ({type: "rule", rows: [row], style: {stroke: GREY, strokeDash: [4, 3]}});
const dots = (rows, style = {}) => ({type: "symbol", rows, style: {size: 55, ...style}});

// A row for each of `entries` (name, performance, and perhaps a group), with its interval, or
// without one its standard deviation.
function intervalChart(parent, title, entries, metric, colour) {
  const isWide = entries.length > 24 && entries.length <= 130;
  const [along, across] = isWide ? ["y", "x"] : ["x", "y"];
  const rows = entries.map(({name, performance: {mean, sd, low, high}, c}) => {
    const [from, to] = low ? [low[metric], high[metric]] : [-1, 1].map((side) => mean[metric] + side * (sd?.[metric] ?? 0));
    return {[across]: name, mean: mean[metric], from, to, ...(colour ? {c} : {}), tip: `${name}\n${METRICS[metric]} ${shown(mean[metric])} (${shown(from)} to ${shown(to)})`};
  });
  chart(parent, title, entries[0].performance.low ? "Test means with 95% intervals." : "Test means, with one standard deviation to each side.", {
    width: isWide ? Math.min(1060, 14 * rows.length) : 260, height: isWide ? 180 : 17 * rows.length, colour,
    [along]: linear(METRICS[metric]), [across]: bands(entries.map((entry) => entry.name), isWide ? {...UPRIGHT, labelFontSize: 9} : {}),
    layers: [
      {type: "rule", rows: rows.map((row) => ({...row, [along]: row.from, [`${along}2`]: row.to}))},
      dots(rows.map((row) => ({...row, [along]: row.mean})), {size: isWide ? 30 : 55}),
    ],
  });
}

// `cells` have x, y, a value c and a tip. Labels thin out when there are too many to read.
function heatMap(parent, title, caption, columns, rows, cells, colour, most = 880) {
  const step = Math.min(18, most / columns.length);
  const height = Math.max(Math.min(step, 14), Math.min(9, 1800 / rows.length));
  const labels = (size) => ({labelFontSize: Math.max(7, Math.min(11, size)), labelOverlap: size < 7 ? "greedy" : false, labelLimit: 150});
  chart(parent, title, caption, {
    width: step * columns.length, height: (columns === rows ? step : height) * rows.length, colour,
    x: bands(columns, {...UPRIGHT, ...labels(step)}, 0), y: bands(rows, labels(columns === rows ? step : height), 0),
    layers: [{type: "rect", rows: cells}],
  });
}

const gradient = (title, scheme, domain, reverse = false) => ({title, scale: {type: "linear", domain, range: {scheme}, reverse, clamp: true, zero: false}});
