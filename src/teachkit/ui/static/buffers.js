// Arrays arrive as binary buffers, under the name of their type.

const TYPES = { f4: Float32Array, f8: Float64Array, u1: Uint8ClampedArray };

function unpack(value) {
  if (value === null || typeof value !== "object" || Array.isArray(value)) return value;
  const [[type, view]] = Object.entries(value);
  // A copy, because a typed array must start at a multiple of its item's size.
  return new TYPES[type](view.buffer.slice(view.byteOffset, view.byteOffset + view.byteLength));
}
