package trail

import "encoding/json"

func (t Trail) encode() []byte {
	body, _ := json.Marshal(t) // plain data always encodes
	return body
}

func decode(body []byte) (t Trail, err error) {
	err = json.Unmarshal(body, &t)
	return t, err
}
