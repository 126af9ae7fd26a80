// Data comes in pieces, each a few tables. A piece is in this file or in a script beside it,
// because a page opened from disk may not fetch. site/packing.py describes the encoding.
class MissingPiece extends Error {}
const WHOLE_NUMBERS = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array };
const requested = new Map(), awaited = new Map();

function unpack({ values, bytes, width, least, digits, texts }) {
  if (values) return values;
  const binary = atob(bytes), buffer = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) buffer[index] = binary.charCodeAt(index);
  const steps = new WHOLE_NUMBERS[width](buffer.buffer), scale = 10 ** digits;
  const unpacked = new Array(steps.length);
  for (let index = 0; index < steps.length; index++) {
    const step = steps[index];
    unpacked[index] = step === 0 ? null : texts ? texts[step - 1] : (least + step - 1) / scale;
  }
  return unpacked;
}

const valuesOf = (column) => column.unpacked ??= unpack(column);

// A packed table, or some `positions` in it, as one object for each row. `$row` is its position.
function records(table, positions = indices(table.length && valuesOf(table[0]).length)) {
  const columns = table.map((column) => [column.name, valuesOf(column)]);
  return positions.map((position) => {
    const row = Object.create(null);
    for (const [name, values] of columns) row[name] = values[position];
    row.$row = position;
    return row;
  });
}

// Each piece's script calls this.
function levelrankPiece(name, content) {
  awaited.get(name)?.(content);
}

function loadPiece(name) {
  if (!requested.has(name)) requested.set(name, new Promise((resolve, reject) => {
    const inside = document.getElementById(`piece-${name}`);
    if (inside) return resolve(JSON.parse(inside.textContent));
    const fail = () => {
      requested.delete(name);
      reject(new MissingPiece());
    };
    awaited.set(name, (content) => {
      awaited.delete(name);
      resolve(content);
    });
    // A host may answer for a missing file with some other page, which loads and calls nothing.
    const onload = () => awaited.has(name) && fail();
    document.head.append(html("script", { src: `pieces/${name}.js`, charset: "utf-8", onload, onerror: fail }));
  }));
  return requested.get(name);
}

async function loadRows(name) {
  const piece = await loadPiece(name);
  return piece.records ??= records(piece.rows);
}

// The rows that have `value` in any of some columns. It spares making a large table's other rows.
function rowsWith(value, names, table = []) {
  const searched = table.filter(({ name }) => names.includes(name)).map(valuesOf);
  const positions = indices(searched[0]?.length ?? 0).filter((row) => searched.some((values) => values[row] === value));
  return records(table, positions);
}
