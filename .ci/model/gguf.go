//go:build ignore

// Command gguf converts SmolLM2's published files, in the folder given, to the
// format that llama.cpp loads, on standard output. It saves installing PyTorch.
package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// GGUF's codes for values, tensors and tokens.
const (
	typeUint32, typeInt32, typeFloat32, typeBool, typeString, typeArray uint32 = 4, 5, 6, 7, 8, 9
	tensorF32, tensorBF16                                               uint32 = 0, 30
	tokenNormal, tokenControl                                           int32  = 1, 3
	alignment                                                                  = 32
)

type config struct {
	Layers  uint32  `json:"num_hidden_layers"`
	Context uint32  `json:"max_position_embeddings"`
	Width   uint32  `json:"hidden_size"`
	Inner   uint32  `json:"intermediate_size"`
	Heads   uint32  `json:"num_attention_heads"`
	KVHeads uint32  `json:"num_key_value_heads"`
	Epsilon float32 `json:"rms_norm_eps"`
	Theta   float32 `json:"rope_theta"`
	BOS     uint32  `json:"bos_token_id"`
	EOS     uint32  `json:"eos_token_id"`
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: gguf DIR > model.gguf")
	}
	var c config
	check(json.Unmarshal(read("config.json"), &c))
	values := metadata(c)
	count, index, weights := tensors(c)

	head := bytes.NewBufferString("GGUF")
	put(head, uint32(3), uint64(count), uint64(len(values)))
	for _, key := range slices.Sorted(maps.Keys(values)) {
		put(head, key)
		putTyped(head, values[key])
	}
	head.Write(index.Bytes())
	pad(head)
	for _, part := range []*bytes.Buffer{head, weights} {
		_, err := part.WriteTo(os.Stdout)
		check(err)
	}
}

func metadata(c config) map[string]any {
	var chat struct {
		Template string `json:"chat_template"`
	}
	var tokenizer struct {
		Added []struct{ ID int } `json:"added_tokens"`
		Model struct {
			Vocab  map[string]int
			Merges []string
		}
	}
	check(json.Unmarshal(read("tokenizer_config.json"), &chat))
	check(json.Unmarshal(read("tokenizer.json"), &tokenizer))
	tokens := make([]string, len(tokenizer.Model.Vocab))
	for token, id := range tokenizer.Model.Vocab {
		tokens[id] = token
	}
	kinds := slices.Repeat([]int32{tokenNormal}, len(tokens))
	for _, added := range tokenizer.Added {
		kinds[added.ID] = tokenControl
	}
	return map[string]any{
		"general.architecture":                   "llama",
		"llama.block_count":                      c.Layers,
		"llama.context_length":                   c.Context,
		"llama.embedding_length":                 c.Width,
		"llama.feed_forward_length":              c.Inner,
		"llama.attention.head_count":             c.Heads,
		"llama.attention.head_count_kv":          c.KVHeads,
		"llama.attention.layer_norm_rms_epsilon": c.Epsilon,
		"llama.rope.freq_base":                   c.Theta,
		"tokenizer.chat_template":                chat.Template,
		"tokenizer.ggml.model":                   "gpt2",
		"tokenizer.ggml.pre":                     "smollm",
		"tokenizer.ggml.tokens":                  tokens,
		"tokenizer.ggml.token_type":              kinds,
		"tokenizer.ggml.merges":                  tokenizer.Model.Merges,
		"tokenizer.ggml.bos_token_id":            c.BOS,
		"tokenizer.ggml.eos_token_id":            c.EOS,
		"tokenizer.ggml.add_bos_token":           false,
	}
}

func tensors(c config) (count int, index, weights *bytes.Buffer) {
	file := read("model.safetensors")
	start := 8 + binary.LittleEndian.Uint64(file)
	var all map[string]struct {
		Dtype   string
		Shape   []uint64
		Offsets [2]uint64 `json:"data_offsets"`
	}
	check(json.Unmarshal(file[8:start], &all))
	delete(all, "__metadata__")
	rename := strings.NewReplacer("model.embed_tokens", "token_embd", "model.norm", "output_norm", "model.layers", "blk",
		"input_layernorm", "attn_norm", "post_attention_layernorm", "ffn_norm",
		"self_attn.q_proj", "attn_q", "self_attn.k_proj", "attn_k", "self_attn.v_proj", "attn_v", "self_attn.o_proj", "attn_output",
		"mlp.gate_proj", "ffn_gate", "mlp.up_proj", "ffn_up", "mlp.down_proj", "ffn_down")

	index, weights = new(bytes.Buffer), new(bytes.Buffer)
	weights.Grow(len(file) + 1<<20)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		t, offset := all[name], uint64(weights.Len())
		if t.Dtype != "BF16" {
			log.Fatalf("%s is %s, not BF16", name, t.Dtype)
		}
		data, kind := file[start+t.Offsets[0]:start+t.Offsets[1]], tensorBF16
		switch {
		case len(t.Shape) == 1: // norms must be F32, of which BF16 is the upper half
			kind = tensorF32
			for value := range slices.Chunk(data, 2) {
				weights.Write([]byte{0, 0, value[0], value[1]})
			}
		case strings.Contains(name, "q_proj"), strings.Contains(name, "k_proj"):
			// llama.cpp rotates neighbouring rows, where the source pairs the halves of a head.
			row := 2 * int(c.Width)
			for head := range slices.Chunk(data, row*int(c.Width/c.Heads)) {
				for i, half := 0, len(head)/2; i < half; i += row {
					weights.Write(head[i:][:row])
					weights.Write(head[half+i:][:row])
				}
			}
		default:
			weights.Write(data)
		}
		pad(weights)
		slices.Reverse(t.Shape)
		put(index, rename.Replace(name), uint32(len(t.Shape)), t.Shape, kind, offset)
	}
	return len(all), index, weights
}

func putTyped(b *bytes.Buffer, value any) {
	switch v := value.(type) {
	case uint32:
		put(b, typeUint32, v)
	case float32:
		put(b, typeFloat32, v)
	case bool:
		put(b, typeBool, v)
	case string:
		put(b, typeString, v)
	case []int32:
		put(b, typeArray, typeInt32, uint64(len(v)), v)
	case []string:
		put(b, typeArray, typeString, uint64(len(v)))
		for _, s := range v {
			put(b, s)
		}
	}
}

func put(b *bytes.Buffer, values ...any) {
	for _, value := range values {
		if s, ok := value.(string); ok {
			put(b, uint64(len(s)), []byte(s))
		} else {
			check(binary.Write(b, binary.LittleEndian, value))
		}
	}
}

func pad(b *bytes.Buffer) { b.Write(make([]byte, -b.Len()&(alignment-1))) }

func read(name string) []byte {
	data, err := os.ReadFile(filepath.Join(os.Args[1], name))
	check(err)
	return data
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
