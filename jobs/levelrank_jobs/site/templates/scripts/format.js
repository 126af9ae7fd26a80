// Figures and dates as a reader sees them.
const DAY = 864e5;  // milliseconds
const YEAR = 365;  // days
const indices = (length) => Array.from({ length }, (_, index) => index);
const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const fixed = (number, digits = 2) => number.toFixed(digits).replace(/^-(?=[0.]*$)/, "").replace("-", "−");
const signed = (number, digits = 2) => fixed(number, digits).replace(/^(?=[\d.]*[1-9])/, "+");
const span = (low, high, digits = 2) => low == null ? null : `${fixed(low, digits)} to ${fixed(high, digits)}`;
const level = (confidence) => `${+(100 * confidence).toFixed(4)}%`;

// What is only unlikely is never shown as 0% or 100%.
function percent(chance, canBeCertain = false) {
  if (canBeCertain && (chance === 0 || chance === 1)) return `${100 * chance}%`;
  if (chance < 0.01) return "<1%";
  return chance > 0.99 ? ">99%" : `${Math.round(100 * chance + 1e-9)}%`;
}

// A day is counted from 1 January 1970.
function dateFormat(parts) {
  const format = new Intl.DateTimeFormat("en", { ...parts, timeZone: "UTC" });
  return (day) => format.format(day * DAY);
}
const fullDate = dateFormat({ year: "numeric", month: "short", day: "numeric" });
const shortDate = dateFormat({ month: "short", day: "numeric" });

// A rise in green, a fall in red, and a dash for neither.
function movement(change, digits) {
  if (change == null) return null;
  if (!+change.toFixed(digits)) return html("span", { class: "quiet" }, "–");
  return html("span", { class: change > 0 ? "up" : "down" },
    `${change > 0 ? "▲" : "▼"}\u00a0${fixed(Math.abs(change), digits)}`);
}

// A percentage on a wash whose depth shows its size.
const chanceCell = (chance, canBeCertain) => chance == null ? null :
  html("span", { class: "chance", style: `--chance: ${chance}` }, percent(chance, canBeCertain));
