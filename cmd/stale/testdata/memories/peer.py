"""Stores and searches facts in mem0 or Graphiti, with Stale's embedding model and no extraction.

Usage: peer.py mem0 FOLDER, or peer.py graphiti FALKORDB_SOCKET. Each line of input is a request in JSON:
{"space", "facts"} stores, and {"space", "question"} searches. Each line of output has "ids" and "seconds".
"""

import asyncio
import functools
import json
import os
import sys
import time
from datetime import UTC, datetime

os.environ.update(MEM0_TELEMETRY="False", GRAPHITI_TELEMETRY_ENABLED="false", EMBEDDING_DIM="384")

import numpy
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
RESULTS = 10


class Model:
    def __init__(self):
        self.tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        self.tokenizer.no_padding()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)
        # A fact may borrow the vector of another text, as it does in Stale. Questions are never cached.
        self.lent = {}
        self.of_fact = functools.cache(self.compute)

    def compute(self, text):
        ids = numpy.array([self.tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
        mean = self.session.run(None, inputs)[0][0].mean(axis=0)
        return (mean / numpy.linalg.norm(mean)).tolist()

    def embed(self, text, memory_action=None):
        return self.of_fact(self.lent[text]) if text in self.lent else self.compute(text)

    def embed_batch(self, texts, memory_action=None):
        return [self.embed(text) for text in texts]


class Mem0:
    def __init__(self, model, folder):
        os.environ["MEM0_DIR"] = folder
        self.model, self.folder, self.spaces = model, folder, {}

    def space(self, name):
        from mem0 import Memory

        if name not in self.spaces:
            unused = {"provider": "openai", "config": {"api_key": "unused"}}
            store = {"path": os.path.join(self.folder, name), "embedding_model_dims": 384}
            memory = Memory.from_config({
                "vector_store": {"provider": "qdrant", "config": store},
                "history_db_path": ":memory:", "llm": unused, "embedder": unused,
            })
            memory.llm, memory.embedding_model = None, self.model
            self.spaces[name] = memory
        return self.spaces[name]

    async def store(self, space, facts):
        for fact in facts:
            self.space(space).add(fact["content"], user_id=space, metadata={"fact": fact["id"]}, infer=False)

    async def search(self, space, question):
        found = self.space(space).search(question, top_k=RESULTS, filters={"user_id": space})
        return [result["metadata"]["fact"] for result in found["results"]]


class Graphiti:
    def __init__(self, model, socket):
        self.model, self.socket, self.spaces = model, socket, {}

    async def space(self, name):
        import graphiti_core
        from falkordb.asyncio import FalkorDB
        from graphiti_core.cross_encoder import CrossEncoderClient
        from graphiti_core.driver.falkordb_driver import FalkorDriver
        from graphiti_core.embedder import EmbedderClient
        from graphiti_core.llm_client import LLMClient

        if name in self.spaces:
            return self.spaces[name]
        model = self.model

        class Embedder(EmbedderClient):
            async def create(self, input_data):
                return model.embed(input_data if isinstance(input_data, str) else input_data[0])

        class NoExtraction(LLMClient):
            async def _generate_response(self, *args, **kwargs):
                raise RuntimeError("extraction is off")

        class NoReranker(CrossEncoderClient):
            async def rank(self, query, passages):
                raise RuntimeError("reranking is off")

        falkor = FalkorDB(unix_socket_path=self.socket)
        # The benchmark's server ends a read after a second, and Graphiti's search of a large graph takes longer.
        await falkor.config_set("TIMEOUT", 0)
        driver = FalkorDriver(falkor_db=falkor, database=name)
        self.spaces[name] = graphiti_core.Graphiti(
            graph_driver=driver, embedder=Embedder(), llm_client=NoExtraction(None), cross_encoder=NoReranker()
        )
        await self.spaces[name].build_indices_and_constraints()
        return self.spaces[name]

    async def store(self, space, facts):
        """Each fact is an edge, here from an entity of its own to itself."""
        from graphiti_core.edges import EntityEdge
        from graphiti_core.nodes import EntityNode
        from graphiti_core.utils.bulk_utils import add_nodes_and_edges_bulk

        graphiti = await self.space(space)
        # The search reads only the vectors of edges.
        entities = [EntityNode(name=fact["id"], group_id=space, name_embedding=[1.0]) for fact in facts]
        edges = [
            EntityEdge(
                uuid=fact["id"], name="SAYS", fact=fact["content"], fact_embedding=self.model.embed(fact["content"]),
                source_node_uuid=entity.uuid, target_node_uuid=entity.uuid, group_id=space, created_at=datetime.now(UTC),
            )
            for fact, entity in zip(facts, entities)
        ]
        await add_nodes_and_edges_bulk(graphiti.driver, [], [], entities, edges, graphiti.embedder)

    async def search(self, space, question):
        graphiti = await self.space(space)
        return [edge.uuid for edge in await graphiti.search(question, group_ids=[space], num_results=RESULTS)]


async def main(name, place):
    answers, sys.stdout = sys.stdout, sys.stderr
    model = Model()
    peer = {"mem0": Mem0, "graphiti": Graphiti}[name](model, place)
    while line := await asyncio.to_thread(sys.stdin.readline):
        request, ids = json.loads(line), []
        began = time.perf_counter()
        if "facts" in request:
            model.lent = {fact["content"]: fact.get("meaning", fact["content"]) for fact in request["facts"]}
            await peer.store(request["space"], request["facts"])
            model.lent = {}
        else:
            ids = await peer.search(request["space"], request["question"])
        print(json.dumps({"ids": ids, "seconds": time.perf_counter() - began}), file=answers, flush=True)


asyncio.run(main(*sys.argv[1:]))
