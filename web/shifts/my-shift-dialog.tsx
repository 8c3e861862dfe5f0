import "./shifts.css";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import type { JSX } from "preact";
import { Role } from "../../gen/ts/wardwatch/v1/access_service_pb.js";
import type { ListShiftsRequest, Shift } from "../../gen/ts/wardwatch/v1/rota_service_pb.js";
import { DAY_MS } from "../../src/clinical/time.js";
import { EVERY_WARD } from "../../src/rota/shift.js";
import { DialogButton } from "../dialogs/dialog-button.js";
import { FormDialog } from "../dialogs/form-dialog.js";
import { rota } from "../live/api.js";
import { serviceNow } from "../live/clock.js";
import { allPages, useFetched } from "../live/fetched.js";
import { isWall, wardId as shownWard } from "../live/route.js";
import { caller, hasRoleOn } from "../live/session.js";
import { HandOverDialog } from "./hand-over-dialog.js";
import { TakeShiftDialog } from "./take-shift-dialog.js";

/** Whoever has a shift on the same ward within this long of now is offered as the next person. */
const COLLEAGUES_WITHIN_MS = 7 * DAY_MS;

export function MyShiftButton(): JSX.Element | null {
  const wardId = shownWard.value;
  const isClinician = caller.value?.grants.some(({ role }) => role === Role.CLINICIAN);
  if (isWall.value || !(wardId ? hasRoleOn(Role.CLINICIAN, wardId) : isClinician)) return null;
  return (
    <DialogButton class="in-menu" opens={<MyShiftDialog wardId={wardId} />}>
      My shift
    </DialogButton>
  );
}

async function listShifts(filter: Partial<Omit<ListShiftsRequest, "$typeName">>): Promise<Shift[]> {
  const pages = await allPages((paging) => rota.listShifts({ ...filter, ...paging }));
  return pages.flatMap(({ shifts }) => shifts);
}

async function readOwnShifts(personId: string): Promise<{ own: Shift[]; colleagues: Shift[] }> {
  const own = (await listShifts({ personId })).filter(({ wardId }) => hasRoleOn(Role.CLINICIAN, wardId));
  if (own.length === 0) return { own, colleagues: [] };
  const near = await listShifts({
    wardIds: own.some(({ wardId }) => wardId === EVERY_WARD) ? [EVERY_WARD] : own.map(({ wardId }) => wardId),
    since: timestampFromMs(serviceNow() - COLLEAGUES_WITHIN_MS),
    until: timestampFromMs(serviceNow() + COLLEAGUES_WITHIN_MS),
  });
  return { own, colleagues: near.filter((shift) => shift.personId !== personId) };
}

/** Someone who is on duty can hand over, and anyone else can take a shift. */
export function MyShiftDialog({ wardId }: { wardId: string }): JSX.Element | null {
  const { value, failed } = useFetched(() => readOwnShifts(caller.peek()?.name ?? ""), "");
  if (value?.own.length) return <HandOverDialog {...value} wardId={wardId} />;
  if (value) return <TakeShiftDialog wardId={wardId} />;
  if (!failed) return null;
  return (
    <FormDialog title="My shift" action="Close" submit={async () => undefined}>
      <p class="problem">The rota is out of reach. Trying again.</p>
    </FormDialog>
  );
}
