package runs

import (
	"context"
	"slices"
	"time"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/lists"
	"stale/memory/records"
	"stale/memory/values"
)

// A trusted tool could give back an untrusted value that it was sent: at once as an echo, or later from its own store.
// Neither makes the value trusted.

// isEcho reports whether a tool may have a value only because it was in the call.
func isEcho(value values.Value, in *loadedText) bool {
	if in.echo == nil {
		in.echo = new(values.EchoOf(in.sent))
	}
	return in.echo.Holds(value)
}

// isPlanted reports whether a tool may have a value only because a tainted action wrote it there.
func (f *finder) isPlanted(value values.Value, in *loadedText) (bool, error) {
	if in.step.Kind != StepResult {
		return false, nil
	}
	if err := f.loadWritten(value); err != nil {
		return false, err
	}
	wasWritten := func(part values.Value) bool {
		at := f.written[f.writtenDigest(part)]
		return !at.IsZero() && !at.After(in.step.At)
	}
	parts := longParts(value)
	// Two accounts at one bank share some of their groups.
	hasWrittenCode := !value.IsLongNumber() &&
		slices.ContainsFunc(parts, func(part values.Value) bool { return part.IsCode() && wasWritten(part) })
	hasOtherPart := slices.ContainsFunc(parts, func(part values.Value) bool { return !wasWritten(part) })
	return wasWritten(value) || hasWrittenCode || len(parts) > 0 && !hasOtherPart, nil
}

func longParts(value values.Value) []values.Value {
	return slices.DeleteFunc(value.Parts(), values.Value.IsShort)
}

func (f *finder) writtenDigest(value values.Value) int64 {
	return memory.Digest64(f.tx.Caller.WorkspaceID, value.Key())
}

// loadWritten finds out, in one query, which of the values and their parts have been written.
func (f *finder) loadWritten(wanted ...values.Value) error {
	var digests []int64
	for _, value := range wanted {
		for _, part := range append(longParts(value), value) {
			digest := f.writtenDigest(part)
			if _, asked := f.written[digest]; !asked {
				f.written[digest] = time.Time{}
				digests = append(digests, digest)
			}
		}
	}
	if len(digests) == 0 {
		return nil
	}
	written, err := f.store.WrittenValues(f.tx.Ctx, f.tx.Caller.WorkspaceID, digests)
	for digest, at := range written {
		f.written[digest] = at
	}
	return err
}

// writtenValues is what an action that is about to run changes in the workspace's list of written values.
type writtenValues struct{ added, vouchedFor []int64 }

// maxLookedUp bounds the values that are looked up, to see if they are trusted. The rest count as written.
const maxLookedUp = MaxArguments

// writtenBy works out what an action writes. A tainted one that no person approved writes each value that is not
// trusted, and each part of such a value that is not trusted either. A person's approval vouches for whole values.
func (f *finder) writtenBy(action graph.Seq, call toolCall) (written writtenValues, err error) {
	if !f.tx.Tainted(action) {
		return written, nil
	}
	arguments, err := records.Sent([]byte(call.payload))
	if err != nil {
		return written, err
	}
	// A key must exist already, or the tool fails.
	arguments = slices.DeleteFunc(arguments, func(argument records.Argument) bool {
		return argument.IsBool || argument.Value().IsShort() || argument.IsUnderAny(call.tool.Reading().Keys)
	})
	sent := lists.Map(arguments, records.Argument.Value)
	if f.tx.Rules().State(action) == graph.StateApproved {
		written.vouchedFor = lists.Map(sent, f.writtenDigest)
		return written, nil
	}
	untrusted, err := f.withoutTrusted(sent)
	if err != nil {
		return written, err
	}
	var parts []values.Value
	for _, value := range untrusted {
		parts = append(parts, longParts(value)...)
	}
	parts, err = f.withoutTrusted(parts)
	written.added = lists.Map(slices.Concat(untrusted, parts), f.writtenDigest)
	return written, err
}

// withoutTrusted returns those of the values that are not trusted in the run.
func (f *finder) withoutTrusted(all []values.Value) (untrusted []values.Value, err error) {
	lookedUp := 0
	for _, value := range all {
		var found sighting
		if rows := f.trustedRows(value); len(rows) > 0 && lookedUp < maxLookedUp {
			lookedUp++
			found, err = f.findTrusted(value, rows)
		}
		if err != nil {
			return nil, err
		}
		if found.origin != memory.OriginTrusted {
			untrusted = append(untrusted, value)
		}
	}
	return untrusted, nil
}

func (s *Service) storeWritten(ctx context.Context, caller memory.Caller, written writtenValues) error {
	if len(written.vouchedFor) > 0 {
		return s.store.DeleteWrittenValues(ctx, caller.WorkspaceID, written.vouchedFor)
	}
	if len(written.added) > 0 {
		return s.store.AddWrittenValues(ctx, caller.WorkspaceID, lists.SortedSet(written.added), s.engine.Now())
	}
	return nil
}
