// Text and tables. Names from users' files only ever become text nodes.

const METRICS = {auroc: "AUROC", auprc: "AUPRC", mcc: "MCC", gm: "GM", ppv: "PPV", accuracy: "Accuracy"};

function add(parent, tag, text = "", className = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  if (className) element.className = className;
  return element;
}

function section(parent, heading) {
  const element = add(parent, "section");
  add(element, "h2", heading);
  return element;
}

function shown(value) {
  if (typeof value !== "number") return value ?? "";
  if (Number.isInteger(value)) return value.toLocaleString("en");
  return Math.abs(value) < 0.001 ? value.toExponential(1) : value.toFixed(3);
}

// `rows` are objects with the same keys, which head the columns. A click on a heading sorts.
function table(parent, heading, rows) {
  if (!rows.length) return;
  if (heading) add(parent, "h3", heading);
  const element = add(add(parent, "div", "", "table"), "table");
  const head = add(add(element, "thead"), "tr");
  const body = add(element, "tbody");
  const keys = Object.keys(rows[0]).filter((key) => rows.some((row) => shown(row[key]) !== ""));
  const kinds = keys.map((key) => (rows.some((row) => typeof row[key] === "number") ? "number" : ""));
  const lines = rows.map((row) => {
    const line = add(body, "tr");
    keys.forEach((key, at) => add(line, "td", shown(row[key]), kinds[at]));
    return {row, line};
  });
  keys.forEach((key, at) => {
    const cell = add(head, "th", key, kinds[at]);
    cell.tabIndex = 0;
    cell.onkeydown = (event) => event.key === "Enter" && cell.click();
    cell.onclick = () => {
      const sign = cell.ariaSort === "ascending" ? -1 : 1;
      for (const other of head.children) other.ariaSort = null;
      cell.ariaSort = sign > 0 ? "ascending" : "descending";
      const order = kinds[at] ? (a, b) => (a ?? -1e308) - (b ?? -1e308) : (a, b) => shown(a).localeCompare(shown(b));
      lines.sort((a, b) => sign * order(a.row[key], b.row[key]));
      for (const {line} of lines) body.appendChild(line);
    };
  });
}

// Shows one of `names` at a time, by `draw(element, index)`.
function chooser(parent, label, names, first, draw) {
  const select = names.length > 1 && add(add(add(parent, "p"), "label", `${label} `), "select");
  const element = add(parent, "div");
  const show = (index) => {
    clearCharts(element);
    draw(element, index);
  };
  if (select) {
    for (const name of names) add(select, "option", name);
    select.selectedIndex = first;
    select.onchange = () => show(select.selectedIndex);
  }
  show(first);
}

function metricCells(metrics) {
  return Object.fromEntries(Object.entries(METRICS).map(([key, name]) => [name, metrics[key]]));
}
