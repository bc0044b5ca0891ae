/** Computes once for each object. Blocks and messages never change, and each request looks at them again. */
export function remembered<Key extends object, Value extends object>(compute: (key: Key) => Value) {
  const known = new WeakMap<Key, Value>();
  return (key: Key): Value => {
    const value = known.get(key) ?? compute(key);
    known.set(key, value);
    return value;
  };
}
