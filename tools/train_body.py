"""Trains the body model on folders of BVH, and writes its weights and centroids. Needs PyTorch."""

import argparse
from pathlib import Path

import numpy as np
import torch

from body import captures, evaluation, export, familiarity, scripted, seated, training
from body.episodes import EpisodeSource
from body.network import Network

# How many generated clips are added to the captures: of sitting at a desk, and of moving from posture to posture.
SEATED_CLIPS = 100
SCRIPTED_CLIPS = 700


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="folders of .bvh or .bvh.gz files")
    parser.add_argument("--out", type=Path, default=Path(__file__).resolve().parents[1] / "assets" / "body-model.bin")
    parser.add_argument("--steps", type=int, default=16000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--hold-out", nargs="+", default=[], metavar="PERFORMER", help="score these, not train on them")
    args = parser.parse_args()
    if args.steps < 1:
        parser.error("--steps must be at least 1")
    if not args.out.parent.is_dir():
        parser.error(f"there is no folder {args.out.parent}")

    # A second thread gains little on matrices this small.
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(args.seed)
    random = np.random.default_rng(args.seed)

    clips = captures.read_folders(args.folders)
    if unknown := set(args.hold_out) - {clip.performer for clip in clips}:
        parser.error(f"no clip is by {', '.join(sorted(unknown))}")
    held_out = [clip for clip in clips if clip.performer in args.hold_out]
    training_clips = [clip for clip in clips if clip.performer not in args.hold_out]
    if not training_clips:
        parser.error("every performer is held out")
    minutes = sum(clip.seconds for clip in training_clips) / 60
    print(f"{minutes:.1f} minutes in {len(training_clips)} clips", flush=True)

    generated = seated.make(training_clips, SEATED_CLIPS, random) + scripted.make(SCRIPTED_CLIPS, random)
    source = EpisodeSource(training_clips + generated, random)
    centroids = familiarity.fit(source)
    network = Network()
    for _ in training.train(network, source, args.steps):
        saved = export.write(network, centroids, args.out)
    print(f"{args.out}: {args.out.stat().st_size} bytes. Errors on the {'held-out' if held_out else 'training'} clips:")
    evaluation.report(saved, held_out or training_clips)


if __name__ == "__main__":
    main()
