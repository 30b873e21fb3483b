package memory

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash/fnv"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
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

// MaxCode is the length of the longest code, in bytes.
const MaxCode = 200

// CheckCode is CheckID for the id of an imported record, which is kept as it was written, such as "L 2026/114".
// The graph store cannot return a quotation mark or a backslash in an id.
func CheckCode(field, code string) error {
	switch at := strings.IndexFunc(code, IsBarredFromCodes); {
	case code == "." || code == "..":
		return CheckID(field, code)
	case len(code) > MaxCode:
		return FieldErrorf(Invalid, field, "%.40q… is too long for a code, which can have %d bytes.", code, MaxCode)
	case at >= 0:
		barred, _ := utf8.DecodeRuneInString(code[at:])
		return FieldErrorf(Invalid, field, "%.80q cannot be a code, because it has %q in it. Take that out.", code, barred)
	case IsExposureID(code) || strings.HasPrefix(code, recordPrefix):
		return FieldErrorf(
			Invalid,
			field,
			"%.80q starts like the ids that Stale gives to what agents read. Choose another.",
			code,
		)
	case code != Trim(code):
		return FieldErrorf(Invalid, field, "%.80q starts or ends with a space. Take that out.", code)
	default:
		return nil
	}
}

// IsBarredFromCodes also bars the marks that turn text round, which would make one code look like another.
func IsBarredFromCodes(r rune) bool {
	return r == '"' || r == '\\' || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
}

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

// Digest64 is a short Digest, as a positive number.
func Digest64(fields ...string) int64 {
	sum := sha256.Sum256([]byte(Digest(fields...)))
	return int64(binary.BigEndian.Uint64(sum[:])>>1) | 1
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

// TimeOrZero is TimeOf for a stored time in which zero means none.
func TimeOrZero(micros int64) time.Time {
	if micros == 0 {
		return time.Time{}
	}
	return TimeOf(micros)
}

type IDQuery struct {
	ID string `json:"id"`
}
