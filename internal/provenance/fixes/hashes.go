package fixes

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"slices"
)

// Hashes is a sorted multiset of hashes. As text each is 4 bytes, in base64.
type Hashes []uint32

func sorted(hashes []uint32) Hashes {
	slices.Sort(hashes)
	return hashes
}

// minus returns what is left of h when each of others has taken one like it away.
func (h Hashes) minus(others Hashes) Hashes {
	var left Hashes
	for _, hash := range h {
		for len(others) > 0 && others[0] < hash {
			others = others[1:]
		}
		if len(others) > 0 && others[0] == hash {
			others = others[1:]
		} else {
			left = append(left, hash)
		}
	}
	return left
}

// common returns what h and others have in common.
func (h Hashes) common(others Hashes) Hashes { return h.minus(h.minus(others)) }

// shared counts what h and others have in common.
func (h Hashes) shared(others Hashes) int { return len(h) - len(h.minus(others)) }

// shareIn returns how much of h is among others, from 0 to 1. Of nothing, all is.
func (h Hashes) shareIn(others Hashes) float64 {
	if len(h) == 0 {
		return 1
	}
	return float64(h.shared(others)) / float64(len(h))
}

// MarshalText implements encoding.TextMarshaler.
func (h Hashes) MarshalText() ([]byte, error) {
	raw := make([]byte, 0, 4*len(h))
	for _, hash := range h {
		raw = binary.BigEndian.AppendUint32(raw, hash)
	}
	return base64.RawStdEncoding.AppendEncode(nil, raw), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (h *Hashes) UnmarshalText(text []byte) error {
	raw, err := base64.RawStdEncoding.AppendDecode(nil, text)
	if err != nil || len(raw)%4 != 0 {
		return errors.New("hashes are not 4 bytes each in base64")
	}
	*h = make(Hashes, len(raw)/4)
	for i := range *h {
		(*h)[i] = binary.BigEndian.Uint32(raw[4*i:])
	}
	return nil
}
