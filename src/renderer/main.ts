import '@fontsource-variable/inter'
import '@fontsource-variable/jetbrains-mono'
import './styles/theme.css'
import './styles/base.css'
import './styles/controls.css'
import './styles/layout.css'
import './core/no-eval'
import { mount } from 'svelte'
import App from './App.svelte'
import { ignoreRepeats } from './core/repeats'
import { app } from './core/state.svelte'

ignoreRepeats(window)
app.connect()
mount(App, { target: document.body })
