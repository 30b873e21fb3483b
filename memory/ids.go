package memory

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash/fnv"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// NewID returns the prefix followed by 80 random bits.
func NewID(prefix string) string { return prefix + "_" + strings.ToLower(rand.Text()[:16]) }

var IDPattern = regexp.MustCompile(`^[A-Za-z0-9_.:-]{1,64}$`)

// CheckID refuses an id that is given but malformed.
func CheckID(field, id string) error {
	// A browser or an HTTP client would fold an id of one or two dots out of a URL's path.
	if id == "." || id == ".." {
		return FieldErrorf(Invalid, field, "%s cannot be %q, because no URL could name it. Choose another.", field, id)
	}
	if id != "" && !IDPattern.MatchString(id) {
		return FieldErrorf(Invalid, field, "%s cannot be %.80q. An id is 1 to 64 letters, digits or _ . : -", field, id)
	}
	return nil
}

// CopyMark parts a reading's code from the number of a corrected copy of it, as in "lab-7~2". A replaced fact needs a
// new id, and only a person's import or correction can give it one with this mark.
const CopyMark = "~"

// Digest hashes fields with their lengths, so that no two lists give the same bytes.
func Digest(fields ...string) string {
	buf := make([]byte, 0, 256)
	for _, field := range fields {
		buf = strconv.AppendInt(buf, int64(len(field)), 10)
		buf = append(buf, ':')
		buf = append(buf, field...)
	}
	sum := sha256.Sum256(buf)
	return hex.EncodeToString(sum[:])
}

// ChangeToken returns a number that changes with the revision, and with state that can move without one. It is never
// negative.
func ChangeToken(revision int64, state any) int64 {
	hash := fnv.New64a()
	_, _ = fmt.Fprint(hash, revision, state)
	return int64(hash.Sum64() >> 1)
}

// SplitRef returns a zero number for a bare id, and a negative one for a malformed ref.
func SplitRef(ref string) (id string, number int32) {
	id, digits, versioned := strings.Cut(ref, "@")
	if !versioned {
		return id, 0
	}
	parsed, err := strconv.ParseUint(digits, 10, 31)
	if err != nil || digits[0] == '0' {
		return id, -1
	}
	return id, int32(parsed)
}

// TimeOf converts a stored time, in microseconds since the Unix epoch.
func TimeOf(micros int64) time.Time { return time.UnixMicro(micros).UTC() }

type IDQuery struct {
	ID string `json:"id"`
}
