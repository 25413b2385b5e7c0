import { features, type RemedyProps } from "@/store/features";
import { Button } from "./Button";

/** The one button that mends a state, from the feature that knows how. */
export function Remedy(props: RemedyProps) {
  const remedy = features.map(({ remedies }) => remedies?.[props.action.kind]).find(Boolean);
  if (!remedy) return null;
  return (
    <Button small title={props.action.fix} onClick={() => remedy.run(props)}>
      {remedy.label(props)}
    </Button>
  );
}
