package activity

import (
	"encoding/csv"
	"io"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"stale/memory"
	"stale/memory/reports"
	"stale/views/parts"
)

// Format is a way to write the ledger to a file.
type Format struct {
	Extension, ContentType string
	// Preamble comes before the first entry.
	Preamble string
	Write    func(io.Writer, []reports.ActivityRow) error
}

var (
	CSV = Format{
		Extension:   "csv",
		ContentType: parts.CSVType,
		Write:       writeCSV,
		Preamble:    parts.ByteOrderMark + "revision,at,actor,actor_name,verb,subject,subject_text,count,note,standing_approval,hash\n",
	}
	JSONLines = Format{Extension: "jsonl", ContentType: "application/jsonl; charset=utf-8", Write: writeJSONLines}
)

func writeCSV(w io.Writer, entries []reports.ActivityRow) error {
	rows := make([][]string, len(entries))
	for i, d := range entries {
		rows[i] = []string{
			strconv.FormatInt(d.Revision, 10),
			d.At.Format(time.RFC3339Nano),
			parts.AsText(d.Actor),
			parts.AsText(d.ActorName),
			parts.AsText(string(d.Verb)),
			parts.AsText(d.About),
			parts.AsText(subjectText(d)),
			strconv.Itoa(d.Count),
			parts.AsText(d.Note),
			standingID(d),
			d.Hash,
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func subjectText(d reports.ActivityRow) string {
	if d.Effects != nil {
		return effectsText(d.Effects)
	}
	return d.Words()
}

func standingID(d reports.ActivityRow) string {
	if d.Standing == nil {
		return ""
	}
	return d.Standing.ID
}

type line struct {
	*memory.Event

	SubjectText string `json:"subject_text"`
	Standing    string `json:"standing_approval,omitzero"`
}

func writeJSONLines(w io.Writer, entries []reports.ActivityRow) error {
	var lines []byte
	for _, d := range entries {
		event := *d.Event
		event.Subject = d.About
		encoded, err := json.Marshal(line{&event, subjectText(d), standingID(d)})
		if err != nil {
			return err
		}
		lines = append(append(lines, encoded...), '\n')
	}
	_, err := w.Write(lines)
	return err
}
