package recalls

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"time"

	"stale/memory/recall"
	"stale/memory/recall/dossier"
	"stale/views/parts"
)

// WriteCSV writes a row for every unit. It ends with a warning in place of a row if they could not all be read.
func WriteCSV(w io.Writer, e *dossier.Export) error {
	const headings = "id,type,name,verdict,reason,hold,lifted_by,lifted_at,lifted_because,hops,path\n"
	if _, err := io.WriteString(w, parts.ByteOrderMark+headings); err != nil {
		return err
	}
	out := csv.NewWriter(w)
	for unit := range e.Units() {
		if err := out.Write(cells(e.Recall, unit)); err != nil {
			return err
		}
	}
	if e.Err() != nil {
		if err := out.Write([]string{parts.Unfinished}); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

func cells(r *recall.Recall, u *recall.Unit) []string {
	var hold, by, at, because, hops string
	if u.Lifted != nil {
		hold = "lifted"
		by = u.Lifted.By
		at = u.Lifted.At.Format(time.RFC3339)
		because = u.Lifted.Note
	} else if slices.Contains(u.HeldBy, r.ID) {
		hold = "in force"
	}
	if len(u.Path) > 0 {
		hops = strconv.Itoa(int(u.Hops))
	}
	row := []string{u.ID, u.Type, u.Name, string(u.Disposition), u.Reason, hold, by, at, because, hops, trail(u)}
	for i, cell := range row {
		row[i] = parts.AsText(cell)
	}
	return row
}
