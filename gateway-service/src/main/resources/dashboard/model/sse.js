/** Gives a function that takes the next lines of an event stream and returns the events that they complete. */
export function eventParser() {
  let name = "";
  /** @type {string[]} */
  let data = [];
  return (/** @type {string[]} */ lines) => {
    const events = [];
    for (const line of lines) {
      if (line.startsWith("event:")) name = line.slice("event:".length).trim();
      if (line.startsWith("data:")) data.push(line.slice("data:".length).trimStart());
      if (line === "") {
        if (data.length > 0) events.push({ name, data: data.join("\n") });
        name = "";
        data = [];
      }
    }
    return events;
  };
}
