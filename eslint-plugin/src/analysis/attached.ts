/**
 * Keeps a value on the object that it is about. As the value of a WeakMap, anything that leads to a tree makes that tree
 * outlive the collections that should free it.
 */
export function attached<K extends object, T>(make: (owner: K) => T): (owner: K) => T {
  const slot = Symbol();
  return (owner) => {
    const holder = owner as { [slot]?: T };
    if (!(slot in holder)) holder[slot] = make(owner);
    return holder[slot] as T;
  };
}
