"""Write knowledge/vectors/: small vectors for common words and for the vocabulary's types.

    python scripts/build_vectors.py

It needs the `embeddings` extra, and takes about a minute.
"""

import json
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download

from scenegraph_search.knowledge import embeddings, vocabulary
from scenegraph_search.knowledge.encoder import MODEL
from scenegraph_search.knowledge.vectors import DIMENSIONS
from scenegraph_search.lexicon.spelling import forms, split

FOLDER = Path(__file__).parents[1] / "knowledge" / "vectors"
OTHER_WORDS = 8000  # beside those of the vocabulary


def english_words():
    """The whole words that the model's tokenizer knows, without plurals."""
    tokens = json.loads(Path(hf_hub_download(MODEL, "tokenizer.json")).read_text("utf-8"))["model"]["vocab"]
    words = {token for token in tokens if token.isascii() and token.isalpha() and len(token) > 2}
    return {word for word in words if not any(len(form) < len(word) and form in words for form in forms([word]))}


def save(table, names, vectors):
    """Only a vector's direction counts, so each is scaled to fill its bytes."""
    scaled = 127 * vectors / np.abs(vectors).max(axis=1, keepdims=True)
    np.save(FOLDER / f"{table}.npy", scaled.round().astype(np.int8))
    (FOLDER / f"{table}.txt").write_text("\n".join(names) + "\n", "utf-8")
    print(f"{len(names)} {table}")


def main():
    known = vocabulary()
    own_words = sorted({word for name in known.names for word in split(name) if not word.isdigit()})
    own_vectors = embeddings.embed(own_words)
    other_words = sorted(english_words() - set(own_words))
    other_vectors = embeddings.embed(other_words)
    # Most of the rest are names of people and places, and abstractions.
    nearest = np.sort(np.argsort(-(other_vectors @ own_vectors.T).max(axis=1))[:OTHER_WORDS])

    # With its categories spelled out, an orange is a fruit and no colour.
    types = known.furniture + known.objects
    type_vectors = embeddings.embed([", ".join(known.lineage(name)) for name in types])

    centre = own_vectors.mean(axis=0)
    type_vectors -= type_vectors.mean(axis=0)
    *_, directions = np.linalg.svd(np.concatenate([own_vectors - centre, type_vectors]), full_matrices=False)
    basis = directions[:DIMENSIONS].T
    word_vectors = np.concatenate([own_vectors, other_vectors[nearest]]) - centre
    save("words", own_words + [other_words[number] for number in nearest], word_vectors @ basis)
    save("types", types, type_vectors @ basis)


if __name__ == "__main__":
    main()
