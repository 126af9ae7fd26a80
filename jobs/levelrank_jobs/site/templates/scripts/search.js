// Matching what a reader types, whatever its case, accents and punctuation.
const PLAIN_LETTERS = { ø: "o", ł: "l", đ: "d", ð: "d", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th" };

function folded(text) {
  const plain = text.normalize("NFKD").toLowerCase()
    .replace(/[\u0300-\u036f'’‘`´ʼʻ.]/g, "")
    .replace(/[øłđðıßæœþ]/g, (letter) => PLAIN_LETTERS[letter])
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, " ")
    .replace(/\b(saint|state)\b/g, "st")
    .replace(/ and /g, " ")
    .trim();
  return plain || text.trim();
}

// Gives a function from a query to the items that have it as one whole text (`exact`), and those
// that hold each of its words (`all`), in the order given.
function searcher(textsOf) {
  const known = new Map();
  function texts(item) {
    if (!known.has(item)) {
      const own = textsOf(item).filter((text) => text != null).map(String);
      const whole = `\n${own.map(folded).join("\n")}\n`;
      known.set(item, { whole, words: whole.replaceAll("\n", " "), typed: own.join("\n").toLowerCase() });
    }
    return known.get(item);
  }
  return (items, query) => {
    const wanted = folded(query), words = wanted.split(" "), typed = query.trim().toLowerCase();
    // The text as typed also counts, so that "Sain" finds Saint Louis on the way to "Saint".
    const holding = (parts) => items.filter((item) =>
      parts.every((part) => texts(item).words.includes(part)) || texts(item).typed.includes(typed));
    const atWordStarts = holding(words.map((word) => ` ${word}`));
    const all = atWordStarts.length ? atWordStarts : holding(words);
    return { all, exact: all.filter((item) => texts(item).whole.includes(`\n${wanted}\n`)) };
  };
}
