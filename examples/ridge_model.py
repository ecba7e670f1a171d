"""A model of your own: ridge regression from a top's features to its bottom's.

goeswith evaluate CATALOG --model ridge_model:Ridge --model mgcm-plus --tune penalty=1,10,100
"""

from dataclasses import dataclass

import numpy as np

from goeswith import CustomModel, frozen_features


@dataclass
class Ridge(CustomModel):
    penalty: float = 10.0  # a field is a setting

    def fit(self, data):
        self.centre = frozen_features(data.items).mean(axis=0)  # arrays are what a store keeps
        features = self.centred(data.items)
        tops, bottoms = features[data.pairs("top", "bottom").T]
        gram = tops.T @ tops + self.penalty * np.eye(tops.shape[1], dtype=np.float32)
        self.to_bottom = np.linalg.solve(gram, tops.T @ bottoms)

    def embed(self, items):
        vectors, tops = self.centred(items), items.rows_in("top")
        vectors[tops] = vectors[tops] @ self.to_bottom  # the score is the vectors' dot product
        return vectors

    def centred(self, items):
        features = frozen_features(items, len(self.centre)) - self.centre
        return features / np.linalg.norm(features, axis=1, keepdims=True)
