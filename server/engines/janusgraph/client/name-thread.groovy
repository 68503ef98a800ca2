def answer = judged { input -> Thread.currentThread().name }
