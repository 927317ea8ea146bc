"""Serves a sentiment model on loopback, behind a chat-style endpoint.

usage: python3 serve.py [PORT]
"""

import json
import math
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer

MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
LAYERS, HEADS = 6, 12

weights = load_file(hf_hub_download(MODEL, "model.safetensors"))
tokenizer = Tokenizer.from_file(hf_hub_download("distilbert/distilbert-base-uncased", "tokenizer.json")).compile()


def linear(x, name):
    return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]


def norm(x, name):
    centred = x - x.mean(-1, keepdims=True)
    return centred / np.sqrt(x.var(-1, keepdims=True) + 1e-12) * weights[f"{name}.weight"] + weights[f"{name}.bias"]


def softmax(x):
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def gelu(x):
    """The usual approximation by tanh."""
    return x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x)))


def layer(x, name):
    q, k, v = (linear(x, f"{name}.attention.{own}_lin").reshape(len(x), HEADS, -1).swapaxes(0, 1) for own in "qkv")
    attended = softmax(q @ k.swapaxes(1, 2) / math.sqrt(q.shape[-1])) @ v
    x = x + linear(attended.swapaxes(0, 1).reshape(x.shape), f"{name}.attention.out_lin")
    x = norm(x, f"{name}.sa_layer_norm")
    return norm(x + linear(gelu(linear(x, f"{name}.ffn.lin1")), f"{name}.ffn.lin2"), f"{name}.output_layer_norm")


def classify(text):
    ids = tokenizer.encode(text).ids[:512]
    x = weights["distilbert.embeddings.word_embeddings.weight"][ids]
    x = x + weights["distilbert.embeddings.position_embeddings.weight"][: len(ids)]
    x = norm(x, "distilbert.embeddings.LayerNorm")
    for number in range(LAYERS):
        x = layer(x, f"distilbert.transformer.layer.{number}")
    scores = linear(np.maximum(linear(x[0], "pre_classifier"), 0), "classifier")
    return ["negative", "positive"][scores.argmax()]


class Chat(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        message = {"role": "assistant", "content": classify(request["messages"][-1]["content"])}
        body = json.dumps({"object": "chat.completion", "choices": [{"message": message}]}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


server = HTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 8732), Chat)
print(f"http://127.0.0.1:{server.server_port}/v1/chat/completions", flush=True)
server.serve_forever()
