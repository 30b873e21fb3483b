package access

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/sync/semaphore"
	"golang.org/x/text/unicode/norm"

	"stale/memory"
	"stale/memory/access/strength"
)

const (
	MinPasswordLength = 8
	maxPasswordBytes  = 1024
	// A hash is in the PHC format: this, then the salt and the sum.
	hashPrefix = "$argon2id$v=19$m=%d,t=%d,p=1$"
)

type cost struct{ kibibytes, passes uint32 }

type hasher struct {
	cost cost
	// turns keeps a flood of sign-ins from taking all the memory, or the cores that the firewall needs.
	turns *semaphore.Weighted
}

func newHasher(cheap bool) *hasher {
	h := &hasher{cost: cost{64 << 10, 3}, turns: semaphore.NewWeighted(int64(min(4, max(1, runtime.GOMAXPROCS(0)/2))))}
	if cheap {
		h.cost = cost{8, 1}
	}
	return h
}

// checkPassword refuses a new password that is not good enough. One that is already stored goes on working, however
// weak.
func checkPassword(password, email string) error {
	if utf8.RuneCountInString(password) < MinPasswordLength {
		return memory.FieldErrorf(memory.Invalid, "password",
			"A password needs at least %d characters. Choose a longer one.", MinPasswordLength)
	}
	if len(password) > maxPasswordBytes {
		return memory.FieldErrorf(memory.Invalid, "password",
			"A password can be at most %d bytes. Choose a shorter one.", maxPasswordBytes)
	}
	guessable, err := strength.Guessable(norm.NFKC.String(password), email, "stale")
	if guessable {
		return memory.FieldErrorf(memory.Invalid, "password",
			"That password is too common, or too easy to guess. Try three or four unrelated words.")
	}
	return err
}

// hash refuses a password that the owner of the address may not choose.
func (h *hasher) hash(ctx context.Context, password, email string) (string, error) {
	if err := checkPassword(password, email); err != nil {
		return "", err
	}
	return h.derive(ctx, password, []byte(rand.Text()), h.cost)
}

// matches does the same work for an empty hash, so that the time taken does not say whether an account exists.
func (h *hasher) matches(ctx context.Context, password, hash string) (bool, error) {
	if len(password) > maxPasswordBytes {
		return false, nil
	}
	if hash == "" {
		_, err := h.derive(ctx, password, nil, h.cost)
		return false, err
	}
	var at cost
	var rest string
	_, err := fmt.Sscanf(hash, hashPrefix+"%s", &at.kibibytes, &at.passes, &rest)
	encodedSalt, _, _ := strings.Cut(rest, "$")
	salt, saltErr := base64.RawStdEncoding.DecodeString(encodedSalt)
	if err != nil || saltErr != nil || at.passes == 0 {
		return false, errors.New("a stored password hash is malformed")
	}
	again, err := h.derive(ctx, password, salt, at)
	return subtle.ConstantTimeCompare([]byte(again), []byte(hash)) == 1, err
}

func (h *hasher) derive(ctx context.Context, password string, salt []byte, at cost) (string, error) {
	if err := h.turns.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer h.turns.Release(1)
	sum := argon2.IDKey([]byte(norm.NFKC.String(password)), salt, at.passes, at.kibibytes, 1, 32)
	encode := base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf(hashPrefix+"%s$%s", at.kibibytes, at.passes, encode(salt), encode(sum)), nil
}
