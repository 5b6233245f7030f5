# Layers that hold weights. Those are seeded, so only the forms of one library can be compared.
defaults: {family: nn, form: whole, normwise: true, dtypes: [float32, float64], arguments: {x: {shape: mn4, domain: &modest "[-9, 9]"}}}

anchors:
  - &step {x: {shape: m4, domain: *modest}}
  - &masked {x: {shape: mn4, domain: *modest}, mask: {shape: nn, domain: *modest}}
  - &padded {x: {shape: mn4, domain: *modest}, padding: {shape: mn, dtype: int64, domain: "whole [0, 1]"}}
  - &looked_up {w: {shape: 5k}, index: {shape: mn, dtype: int64, domain: "whole [0, 4]"}}

rnn_layer: {call: {torch.nn.RNN: "layer($, x, 4, 3, 2, bidirectional=True)(x)[0]"}}
gru_layer: {call: {torch.nn.GRU: "layer($, x, 4, 3, 2, batch_first=True, bidirectional=True)(x)[0]"}}
lstm_layer: {call: {torch.nn.LSTM: "layer($, x, 4, 3, 2, batch_first=True, bidirectional=True)(x)[0]"}}
rnn_step: {arguments: *step, call: {torch.nn.RNNCell: "layer($, x, 4, 4)(x, x.tanh())"}}
gru_step: {arguments: *step, call: {torch.nn.GRUCell: "layer($, x, 4, 4)(x, x.tanh())"}}
lstm_step: {arguments: *step, call: {torch.nn.LSTMCell: "layer($, x, 4, 4)(x, (x.tanh(), x.sin()))"}}
attention_layer:
  arguments: *masked
  call: {torch.nn.MultiheadAttention: "layer($, x, 4, 2, batch_first=True)(x, x, x, attn_mask=mask)"}
padded_attention_layer:
  arguments: *padded
  call: {torch.nn.MultiheadAttention: "layer($, x, 4, 2, batch_first=True)(x, x, x, padding.cumsum(1) > 1)"}
encoder_layer:
  arguments: *masked
  options: {norm_first: ["False", "True"]}
  call: {torch.nn.TransformerEncoderLayer: "layer($, x, 4, 2, 8, batch_first=True, norm_first=norm_first)(x, mask)"}
padded_encoder_layer:
  arguments: *padded
  call: {torch.nn.TransformerEncoderLayer: "layer($, x, 4, 2, 8, batch_first=True)(x, None, padding.cumsum(1) > 1)"}
decoder_layer:
  arguments: *masked
  call: {torch.nn.TransformerDecoderLayer: "layer($, x, 4, 2, 8, batch_first=True)(x, x.sin(), mask, mask)"}
embedding_layer: {arguments: *looked_up, call: {torch.nn.Embedding: "$.from_pretrained(w)(index)"}}
embedding_bag_layer:
  arguments: *looked_up
  options: {mode: ["'sum'", "'mean'", "'max'"]}
  call: {torch.nn.EmbeddingBag: "$.from_pretrained(w, mode=mode)(index)"}
