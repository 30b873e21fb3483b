// The part of htmx that the script uses.

interface HtmxContext {
  sourceElement: Element;
  target: Element;
  select?: string;
  swap: string;
  text: string;
  request?: {
    method: string;
    action: string;
    headers: Record<string, string>;
    submitter?: HTMLElement | null;
    abort?: () => void;
  };
  response?: { status: number; headers: Headers; raw: Response };
}

type HtmxEvent<Detail = {}> = CustomEvent<{ ctx: HtmxContext } & Detail>;

interface DocumentEventMap {
  "htmx:config:request": HtmxEvent;
  "htmx:before:request": HtmxEvent;
  "htmx:after:request": HtmxEvent;
  "htmx:finally:request": HtmxEvent;
  "htmx:before:swap": HtmxEvent<{ tasks: { swapSpec: { show?: string } }[] }>;
  "htmx:after:swap": HtmxEvent;
  "htmx:error": CustomEvent<{ ctx?: HtmxContext }>;
  "htmx:before:history:update": CustomEvent<{ history: { path: string }; response: { status: number } }>;
}

declare const htmx: {
  swap(ctx: { text: string; target: Element; sourceElement: Element; swap: string }): Promise<void>;
};
