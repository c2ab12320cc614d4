"""`GPClassifier` beside scikit-learn's, on more than two classes, in five folds."""

import time
import warnings

import numpy as np
from sklearn import datasets
from sklearn.gaussian_process import GaussianProcessClassifier, kernels
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from gplib.sklearn import GPClassifier

digits = datasets.load_digits(return_X_y=True)
TABLES = {
    "iris": datasets.load_iris(return_X_y=True),
    "wine": datasets.load_wine(return_X_y=True),
    "400 digits": (digits[0][:400], digits[1][:400]),
}

if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="sklearn")
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    for name, (X, y) in TABLES.items():
        rival = GaussianProcessClassifier(1.0 * kernels.RBF(np.sqrt(X.shape[1])))
        found = []
        for model in (GPClassifier(), make_pipeline(StandardScaler(), rival)):
            start = time.process_time()
            p = cross_val_predict(model, X, y, cv=folds, method="predict_proba")
            wrong = np.mean(p.argmax(axis=1) != y)
            found.append((log_loss(y, p), wrong, time.process_time() - start))
        loss, wrong, seconds = np.transpose(found)
        print(f"{name:10} log loss {loss.round(3)}, wrong {wrong.round(3)},", end=" ")
        print(f"time over scikit-learn's {seconds[0] / seconds[1]:.2f}", flush=True)
