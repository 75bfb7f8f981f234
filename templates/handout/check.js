// Checks the answers typed into a practice page, with no network. `CHECKS` holds the marking scheme.
// It reads cells by the rules of reportgen/marking/typed.py, and judges them as judging.py does.

const NO_ANSWER = ["", "-", "--", "?", "na", "n/a"];
const NO_TERMS = ["none", "no terms", "null", "null model", "empty", "nothing", "intercept only", "∅"];
const ALL_TERMS = ["all", "all terms", "full", "full model", "the full model"];
const LETTER = "[\\p{L}\\p{N}_]";
const FILLER = new RegExp(`^(?:[ ,;+&(){}\\[\\]"'\`$]|\\.$|c\\(|(?:and|only|alone|intercept|1)(?!${LETTER}))`, "u");

const escaped = (text) => text.replace(/[.*+?^${}()|[\]\\/]/g, "\\$&");
const longestFirst = (texts) => [...texts].filter(Boolean).sort((a, b) => b.length - a.length).map(escaped).join("|");
const sameTerms = (a, b) => a.length === b.length && a.every((term) => b.includes(term));
const isWithin = (value, target, tolerance) => Math.abs(value - target) <= tolerance + 1e-11 * Math.abs(target);

function plain(text) {
  return text.replace(/[⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺]+/g, "^$&").normalize("NFKC").replace(/[−–—‐‑]/g, "-")
    .replace(/[‘’]/g, "'").replace(/[“”]/g, '"').trim().replace(/\s+/g, " ").replace(/^'/, "");
}

function decimals(text) {
  const found = text.match(/^([-+]?) ?[$€£]?([0-9.,' ]*[0-9]\.?)(e[-+]?[0-9]+)?( ?%)?$/);
  if (!found) return [];
  const [, sign, digits, exponent = "", percent] = found;
  const readings = [];
  for (const [point, separators] of [[".", ",' "], [",", ".' "]]) {
    const [whole, fraction = "", more] = digits.split(point);
    const grouped = new RegExp(`^(?:[0-9]*|[1-9][0-9]{0,2}([${separators}])[0-9]{3}(?:\\1[0-9]{3})*)$`);
    if (more !== undefined || !grouped.test(whole) || !/^[0-9]*$/.test(fraction)) continue;
    readings.push(Number(`${sign}${whole.replace(/[^0-9]/g, "") || 0}.${fraction || 0}${exponent}`));
    if (digits.includes(".")) break;
  }
  return [...new Set(readings)].map((value) => value / (percent ? 100 : 1));
}

function readNumber(typed, units) {
  let text = plain(typed).toLowerCase().replace(/^\$([^$]*)\$$/, "$1");
  text = text.replace(/^(\[1\] ?|([\p{L}_][^=≈:]*)?[=≈:] ?|~ ?|about |approx\.? )/u, "").replace(/\$$/, "");
  const unit = longestFirst(units.map((each) => plain(each).toLowerCase()).filter((each) => each !== "%"));
  const ending = `([0-9]) ?\\(?(?:${unit})\\)?(?:\\^2)?(?: ?(?:/|per) ?\\(?(?:${unit})\\)?)?$`;
  if (unit) text = text.replace(new RegExp(ending), "$1");
  text = text.replace(/ ?(?:[x×*·]|\\times) ?10 ?(?:\^|\*\*) ?[({]?([-+]?[0-9]+)[)}]?$/, "e$1");
  const fraction = text.match(/^([^/⁄%]+)[/⁄]([^/⁄%]+)$/);
  const values = fraction
    ? decimals(fraction[1].trim()).flatMap((top) => decimals(fraction[2].trim()).map((bottom) => top / bottom))
    : decimals(text);
  return values.every(Number.isFinite) ? values : [];
}

function listedTerms(text, spellings) {
  const joins = [...spellings.keys()].some((name) => name.includes(":")) ? "" : "|(?<=[0-9])(?=\\p{L}[0-9])";
  const name = new RegExp(`^(${longestFirst(spellings.keys())})(?:(?!${LETTER})${joins})`, "u");
  const found = new Set();
  for (let rest = text; rest; ) {
    const term = rest.match(name);
    const step = term && term[0] ? term : rest.match(FILLER);
    if (!step) return null;
    if (step === term) found.add(spellings.get(term[1]));
    rest = rest.slice(step[0].length);
  }
  return found.size || /^(\(?intercept\)?|[({] ?[)}])$/.test(text) ? [...found] : null;
}

function readTerms(typed, expected) {
  const formula = plain(typed).match(/^[^~]*~(.*?)(?:, ?data ?=.*)?$/);
  const text = formula ? formula[1].trim() : plain(typed);
  const shorthand = formula && text.replace(/[ )]+$/, "");
  if (shorthand === "." || shorthand === "1") return shorthand === "." ? expected.candidates : [];
  const names = [...Object.entries(expected.spellings), ...expected.candidates.map((name) => [name, name])];
  for (const fold of [String, (words) => words.toLowerCase()]) {
    const folded = names.map(([spelling, name]) => [fold(plain(spelling)), name]);
    const unique = folded.filter(([one, name]) => folded.every(([other, meant]) => other !== one || meant === name));
    const terms = listedTerms(fold(text), new Map(unique));
    if (terms) return terms;
  }
  const words = text.toLowerCase().replace(/^[ .()]+|[ .()]+$/g, "");
  return ALL_TERMS.includes(words) ? expected.candidates : NO_TERMS.includes(words) ? [] : null;
}

function fromOwnModel(expected, value, cells) {
  const model = CHECKS.answers[expected.follows];
  const terms = model && cells[model.key] && readTerms(cells[model.key], model);
  if (!terms || sameTerms(terms, model.terms)) return null;
  const own = expected.by_model[terms.reduce((mask, term) => mask + 2 ** model.candidates.indexOf(term), 0)];
  const shifts = expected.wrong.filter((wrong) => wrong.shifts).map((w) => [[w.mistake], w.value - expected.value]);
  const found = [[[], 0], ...shifts].find(([, shift]) =>
    isWithin(value, own + shift, Math.max(expected.tolerance, 0.001 * Math.abs(own + shift))));
  return found && ["own_model", ...found[0]];
}

// Gives the verdict, and then the names of any mistakes.
function judge(expected, cells) {
  const text = cells[expected.key].trim();
  const outcome = (isRight, wrong) => (isRight ? ["right"] : ["wrong", ...(wrong ? [wrong.mistake] : [])]);
  const unread = [NO_ANSWER.includes(plain(text).toLowerCase()) ? "blank" : "unreadable"];
  if (!text) return unread;
  if (expected.kind === "option") {
    return outcome(Number(text) === expected.correct, expected.wrong.find((wrong) => wrong.option === Number(text)));
  }
  if (expected.kind === "model") {
    const terms = readTerms(text, expected);
    if (!terms) return unread;
    return outcome(sameTerms(terms, expected.terms), expected.wrong.find((wrong) => sameTerms(terms, wrong.terms)));
  }
  const readings = readNumber(text, CHECKS.units);
  const outcomes = readings.map((value) => {
    const isRight = isWithin(value, expected.value, expected.tolerance);
    const own = !isRight && fromOwnModel(expected, value, cells);
    return own ? ["wrong", ...own] : outcome(isRight, expected.wrong.find((w) => isWithin(value, w.value, w.tolerance)));
  });
  const isRightAtFace = text.includes("%") && isWithin(100 * readings[0], expected.value, expected.tolerance);
  if (isRightAtFace) outcomes.push(["right"]);
  return new Set(outcomes.map(String)).size > 1 ? ["ambiguous"] : outcomes[0] || unread;
}

for (const box of document.querySelectorAll(".check")) {
  function check() {
    const fields = [...document.querySelectorAll(".check [name]")];
    const cells = Object.fromEntries(fields.filter((f) => f.type !== "radio" || f.checked).map((f) => [f.name, f.value]));
    for (const output of box.querySelectorAll("output")) {
      const [verdict, ...mistakes] = judge(CHECKS.answers[output.dataset.key], { [output.dataset.key]: "", ...cells });
      output.className = `is-${verdict}`;
      output.innerHTML = [VERDICTS[verdict], ...mistakes.map((mistake) => CHECKS.hints[mistake])].join(" ");
    }
  }
  box.hidden = false;
  box.querySelector("button").addEventListener("click", check);
  box.addEventListener("keydown", (event) => event.key === "Enter" && check());
  box.addEventListener("input", (event) => (event.target.closest(".field").querySelector("output").innerHTML = ""));
}
