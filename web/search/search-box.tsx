import "./search.css";
import { create } from "@bufbuild/protobuf";
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { BoardEntrySchema, type Encounter } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { bedLabel, wardLabel } from "../frame/place-labels.js";
import { linkTo, view } from "../live/route.js";
import { wardExists, watchedWard } from "../live/wards.js";
import { Icon } from "../show/icon.js";
import { PatientIdentity } from "../show/patient-identity.js";
import { count, toMs } from "../show/words.js";
import { type Answer, useSearch } from "./use-search.js";

/** The service takes no more. */
const MAX_QUERY_LENGTH = 200;
const ARROW_STEPS: Readonly<Record<string, number>> = { ArrowDown: 1, ArrowUp: -1 };
const DATE = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium" });

const optionId = (index: number): string => `found-${index}`;

/** The screen stays on its own ward, so that it goes on warning of that ward's alerts. */
function linkToPatient({ encounterId, wardId }: Encounter): string {
  const ward = wardExists.value ? watchedWard.value : wardId;
  return linkTo(ward, encounterId, { view: view.value === "hospital" ? "hospital" : "" });
}

/** What is typed stays out of the address, the browser's form history and its spelling service. */
export function SearchBox(): JSX.Element {
  const box = useRef<HTMLElement>(null);
  const [typed, setTyped] = useState("");
  const [active, setActive] = useState(0);
  const [attempt, setAttempt] = useState(0);
  const query = typed.trim();
  const answer = useSearch(query, attempt);
  const found = answer?.found?.encounters ?? [];
  const isCurrent = answer?.query === query;

  useEffect(() => setActive(0), [answer]);
  useEffect(
    () => void document.getElementById(optionId(active))?.scrollIntoView({ block: "nearest" }),
    [active],
  );
  // Putting a phone's keyboard away takes the focus from the box, and must not take the results with it.
  useEffect(() => {
    const closeIfOutside = ({ target }: Event): void => {
      if (!box.current?.contains(target as Node)) setTyped("");
    };
    const types = ["pointerdown", "focusin"];
    for (const type of types) document.addEventListener(type, closeIfOutside);
    return () => {
      for (const type of types) document.removeEventListener(type, closeIfOutside);
    };
  }, []);

  function close(): void {
    setTyped("");
    box.current?.querySelector("input")?.blur();
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.isComposing) return;
    const step = ARROW_STEPS[event.key];
    const chosen = found[active];
    if (step && chosen) setActive((active + step + found.length) % found.length);
    else if (event.key === "Escape") setTyped("");
    // Enter must not open a patient who was found by fewer letters than have now been typed.
    else if (event.key === "Enter" && isCurrent && chosen) {
      location.assign(linkToPatient(chosen));
      close();
    } else if (event.key === "Enter" && isCurrent) setAttempt(attempt + 1);
    else return;
    event.preventDefault();
  }

  return (
    <search ref={box} class={`search ${typed ? "typed" : ""}`}>
      <Icon name="search" />
      <input
        role="combobox"
        aria-label="Search for a patient by name, number or bed"
        title="Search by name, number or bed"
        aria-autocomplete="list"
        aria-controls="found"
        aria-expanded={found.length > 0}
        aria-activedescendant={found[active] && optionId(active)}
        placeholder="Search"
        enterkeyhint="search"
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
        value={typed}
        onInput={(event) => setTyped(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      {typed && (
        <button type="button" tabIndex={-1} onClick={close}>
          Cancel
        </button>
      )}
      <div class="search-results" hidden={query === ""}>
        <div
          id="found"
          role="listbox"
          aria-label="Patients found"
          aria-busy={!isCurrent}
          hidden={found.length === 0}
        >
          {found.map((encounter, index) => (
            <a
              key={encounter.encounterId}
              id={optionId(index)}
              role="option"
              tabIndex={-1}
              aria-selected={index === active}
              href={linkToPatient(encounter)}
              onClick={close}
            >
              <Result encounter={encounter} />
            </a>
          ))}
        </div>
        <p role="status">{query && describeAnswer(isCurrent ? answer : undefined)}</p>
      </div>
    </search>
  );
}

function Result({ encounter }: { encounter: Encounter }): JSX.Element {
  const { encounterId, wardId, bed, dischargedAt, died } = encounter;
  return (
    <>
      <PatientIdentity entry={create(BoardEntrySchema, { encounterId, encounter })} />
      <span class="search-place">
        <b>{wardLabel(wardId)}</b>{" "}
        {dischargedAt ? (
          <span class="flag">
            {died ? "Died" : "Discharged"} {DATE.format(toMs(dischargedAt))}
          </span>
        ) : (
          <span>{bedLabel(bed)}</span>
        )}
      </span>
    </>
  );
}

function describeAnswer(answer: Answer | undefined): string {
  if (!answer) return "Searching…";
  if (answer.query.length > MAX_QUERY_LENGTH)
    return `This is too long. Shorten it to ${MAX_QUERY_LENGTH} characters.`;
  if (!answer.found) return "The search did not work. Press Enter to try again.";
  const { encounters, more } = answer.found;
  if (more) return `These are the first ${encounters.length}. Type more to find the others.`;
  if (encounters.length > 0) return `${count(encounters.length, "patient")} found.`;
  return "No patient found on the wards that you may see. For someone who left over a week ago, type their whole number.";
}
