package trail

import (
	"encoding/json"
	"errors"
)

var errDamaged = errors.New("a trail in the index is damaged")

func (t Trail) encode() []byte {
	body, _ := json.Marshal(t) // plain data always encodes
	return body
}

func decode(body []byte) (t Trail, err error) {
	if json.Unmarshal(body, &t) != nil {
		return t, errDamaged
	}
	return t, nil
}
